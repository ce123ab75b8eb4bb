/* The page for what traces ask of any allocator. */

/* Bin k has the values up to 2^k that no earlier bin has. Each series is {name, style, bins}. */
function binChart(label, unit, series) {
  const first = Math.min(...series.map(({ bins }) => bins.findIndex(Boolean))),
    end = Math.max(...series.map(({ bins }) => bins.length));
  const shares = series.map(({ bins }) => bins.map((count) => (100 * count) / sum(bins)));
  const up = [0, Math.min(100, 1.1 * Math.max(...shares.flat()))];
  const short = (bin) => `${2 ** (bin % 10)}${["", "K", "M", "G", "T"][Math.floor(bin / 10)]}`;
  const range = (bin) =>
    `${bin > 1 ? `${grouped(2 ** (bin - 1) + 1)} to ` : bin ? "" : "up to "}${counted(2 ** bin, unit)}`;
  return chart(label, 220, { x: `${unit}s, up to`, y: label }, (frame) => {
    const margin = Math.max(0, 8 - (end - first)) / 2,
      x = linearScale([first - margin, end + margin], frame.left, frame.right),
      y = linearScale(up, frame.bottom, frame.top),
      width = (0.8 * (x(1) - x(0))) / series.length;
    return [
      ticks(up, 5).map((value) => levelLine(frame, y(value), `${value}%`)),
      ticks([first, end - 1], (x(end - 1) - x(first)) / 34).map((bin) =>
        bottomLabel(frame, x(bin + 0.5), short(bin)),
      ),
      series.map(({ name, style }, at) =>
        shares[at].map(
          (share, bin) =>
            share > 0 &&
            svg("rect", {
              class: `column ${style}`,
              x: x(bin + 0.1) + at * width,
              width,
              y: Math.min(y(share), frame.bottom - 1),
              height: Math.max(frame.bottom - y(share), 1),
              tabindex: 0,
              ...explained(`${range(bin)}\n${percent(share / 100)} of ${name}`),
            }),
        ),
      ),
    ];
  });
}

function liveChart({ live, ops, peak_payload: peak, peak_op: peakOp, peak_line: line }) {
  return chart("Live bytes", 220, { x: "operation", y: "live bytes" }, (outer) => {
    const frame = { ...outer, left: 64 },
      x = linearScale([0, ops], frame.left, frame.right),
      y = linearScale([0, peak], frame.bottom, frame.top);
    const stairs = live.map((bytes, at) => `V${y(bytes)}H${x(((at + 1) * ops) / live.length)}`);
    return [
      ticks([0, peak], 5, true).map((bytes) => levelLine(frame, y(bytes), shortBytes(bytes))),
      ticks([0, ops], (x(ops) - x(0)) / 90).map((op) => bottomLabel(frame, x(op), grouped(op))),
      svg("path", { class: "column", d: `M${x(0)} ${y(0)}${stairs.join("")}V${y(0)}Z` }),
      svg("circle", {
        class: "point",
        cx: x(peakOp - 0.5),
        cy: y(peak),
        r: 5,
        tabindex: 0,
        ...explained(`The peak\n${counted(peak, "byte")}, at line ${line}`),
      }),
    ];
  });
}

function sizeFigures(trace) {
  const { sizes, peak_payload: peak } = trace;
  const series = [
    { name: "requests", style: "payload", bins: sizes.bins },
    peak > 0 && { name: "the peak's bytes", style: "overhead", bins: trace.peak_bins },
  ].filter(Boolean);
  const rows = trace.leading_sizes.map((row) => ({
    ...row,
    share: row.requests / sizes.count,
    peakShare: peak ? row.peak_bytes / peak : null,
  }));
  const columns = [
    numberColumn("Bytes", "size", grouped),
    numberColumn("Requests", "requests", grouped),
    numberColumn("Share", "share", percent),
    numberColumn("Of the peak", "peakShare", percent),
  ];
  return [
    binChart("share by size", "byte", series),
    html(
      "ul",
      { class: "keys" },
      series.map(({ name, style }) => key(style, name)),
    ),
    sortableTable("Leading sizes", columns, rows).node,
  ];
}

function statsCards(trace) {
  const topic = (title, name, ...figures) =>
    card(title, html("p", {}, trace.summary[name].replaceAll("\n", " ")), figures);
  const spread = (label, unit, name, values) =>
    values && binChart(label, unit, [{ name, style: "payload", bins: values.bins }]);
  return [
    topic("Peak", "peak", trace.peak_payload > 0 && liveChart(trace)),
    html(
      "div",
      { class: "columns" },
      topic("Sizes", "sizes", trace.sizes && sizeFigures(trace)),
      html(
        "div",
        { class: "stack" },
        topic("Freeing", "freeing"),
        topic(
          "Lifetimes",
          "lifetimes",
          spread("share by lifetime", "operation", "freed blocks", trace.lifetimes),
        ),
        topic("Realloc", "realloc", spread("share by step", "byte", "growths", trace.growth_steps)),
      ),
    ),
  ];
}

function statsPage({ traces }) {
  const body = html("div", { class: "stack" }),
    names = traces.map(({ name }) => name),
    choice = chooser("Trace", names, 0, (index) => choose(index));
  const choose = followAddress(traces, 0, (index) => {
    const trace = traces[index];
    choice.querySelector("select").selectedIndex = index;
    redraws.length = 0;
    const calls = ["malloc", "free", "realloc"].map((call) => [call, grouped(trace[`${call}s`])]);
    refill(body, pageHeader(trace.name, [counted(trace.ops, "operation")], calls), statsCards(trace));
    for (const redraw of redraws) redraw();
  });
  return [traces.length > 1 && choice, body];
}
