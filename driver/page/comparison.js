/* The page for mdriver compare. */

/* The failure of the whole file, the first on a trace, or both. */
function failuresOf(result) {
  const failed = result.traces.filter((trace) => trace.error);
  return [
    result.error && failureDetails(result.error),
    failed.length > 0 &&
      html(
        "p",
        { class: "bad" },
        `failed ${failed.length} of ${result.traces.length}: ${kindName(failed[0].error)} on ${failed[0].name}`,
      ),
  ];
}

function standingsTable({ results, tied }) {
  const showRank = (rank, result) =>
    `${tied.includes(results.indexOf(result)) ? "=" : ""}${grouped(rank)}`;
  const bestFirst = [...results].sort(
    (a, b) => b.valid - a.valid || b.relative_index - a.relative_index,
  );
  const asProgram = results[0].as_program;
  return sortableTable(
    "Allocators",
    [
      { ...numberColumn("Rank", "rank", showRank), ascending: true },
      {
        title: "Allocator",
        style: "name",
        value: (result) => result.allocator,
        show: (name, { frontier }) =>
          frontier
            ? [html("b", {}, name), html("span", { class: "soft small" }, " ●\u00a0frontier")]
            : name,
      },
      {
        title: "Mean heap at the peak",
        style: "bar",
        ascending: false,
        value: (result) => result.util,
        show: (_, result) =>
          result.valid
            ? wasteBar(wasteShares(result.traces.filter(countsForUtil)))
            : failuresOf(result),
      },
      numberColumn("Util", "util", percent),
      ...(asProgram ? [numberColumn("Resident", "resident_util", percent)] : []),
      numberColumn("Kops", "kops", grouped),
      numberColumn("Against libc", "speed_ratio", times),
      numberColumn("Uncertainty", "speed_uncertainty", margin),
      ...stepsColumns(results),
      ...(asProgram ? [] : [numberColumn("Perf index", "perf_index", tenths)]),
      numberColumn("Relative index", "relative_index", tenths),
    ],
    bestFirst,
  ).node;
}

/* Opens on the best and the worst allocator, at the trace where they differ most. */
function sideBySide({ results, traces }) {
  const mapped = results
    .map((result, index) => ({ result, index }))
    .filter(({ index }) => traces.some(({ maps }) => maps[index]));
  if (mapped.length === 0) return null;
  const utils = mapped.map(({ result }) => (result.valid ? result.util : null));
  const best = indexOfLeast(utils.map((util) => -(util ?? -1)));
  const worst = indexOfLeast(utils.map((util, at) => (at === best ? Infinity : (util ?? 2))));
  const chosen = best === worst ? [best] : [best, worst];
  const on = (side, at) => mapped[side].result.traces[at];
  const opening = openingTrace(
    traces,
    (at) => chosen.some((side) => on(side, at).error),
    (at) => on(worst, at).util - on(best, at).util,
  );

  let trace;
  const explorer = new Explorer();
  const show = () =>
    explorer.open(
      traces[trace],
      chosen.map((side) => {
        const { result, index } = mapped[side],
          outcome = result.traces[trace];
        const heading = html(
          "h3",
          {},
          result.allocator,
          outcome.valid &&
            html(
              "span",
              { class: "soft" },
              ` · ${percent(outcome.util)} of ${counted(outcome.heap, "byte")}`,
            ),
        );
        return { name: result.allocator, heading, outcome, map: traces[trace].maps[index] };
      }),
    );
  const traceChooser = chooser(
    "Trace",
    traces.map(({ name, weight }) =>
      WEIGHT_REMARKS[weight] ? `${name} (${WEIGHT_REMARKS[weight]})` : name,
    ),
    opening,
    (index) => choose(index),
  );
  const choose = followAddress(traces, opening, (index) => {
    trace = traceChooser.control.selectedIndex = index;
    show();
  });
  return card(
    "Heap maps side by side",
    html(
      "div",
      { class: "row" },
      traceChooser,
      chosen.map((side, at) =>
        chooser(
          at ? "against" : "with",
          mapped.map(({ result }) => result.allocator),
          side,
          (index) => {
            chosen[at] = index;
            show();
          },
        ),
      ),
    ),
    explorer.node,
  );
}

/* The lines of a plot against `macro`: one for each file and each setting of the other macros. */
function sweepLines(swept, macro) {
  const lines = new Map();
  const oneFile = swept.every(({ sweep }) => sweep.file === swept[0].sweep.file);
  for (const result of swept.filter(({ sweep }) => Object.hasOwn(sweep.values, macro))) {
    const others = Object.entries(result.sweep.values).filter(([name]) => name !== macro);
    const name = [oneFile ? [] : result.sweep.file, others.map((pair) => pair.join("="))]
      .flat()
      .join(" ");
    lines.set(name, [...(lines.get(name) ?? []), result]);
  }
  return [...lines];
}

/* Round values that span `values`, about five of them and at least `least` apart. */
function roundLevels(values, least) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const rough = Math.max((high - low) / 5, least),
    decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((m) => m * decade >= rough);
  const first = Math.floor(low / step),
    count = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length: count }, (_, i) => Number(((first + i) * step).toPrecision(6)));
}

/* Values need not be numbers, so they stand at equal steps: numbers rising, others as given. */
function sweepChart(macro, lines, { title, field, scale, unit, least, show, hasNoise }) {
  const valueOf = (result) => result.sweep.values[macro];
  const all = lines.flatMap(([, line]) => line);
  const values = [...new Set(all.map(valueOf))];
  if (values.every((value) => !Number.isNaN(Number(value)))) values.sort((a, b) => a - b);
  const isMeasured = (result) => result.valid && result[field] > 0;
  const reach = (result, side) =>
    scale * result[field] * (1 + side * (hasNoise ? result.speed_uncertainty : 0));
  const heights = all.filter(isMeasured).flatMap((result) => [reach(result, -1), reach(result, 1)]);
  if (heights.length === 0) return null;
  const levels = roundLevels(heights, least * Math.max(...heights));
  return chart(`${title} against ${macro}`, 300, { x: macro, y: title }, (frame) => {
    const x = linearScale([-0.5, values.length - 0.5], frame.left, frame.right),
      y = linearScale([levels[0], levels.at(-1)], frame.bottom, frame.top);
    const longest = Math.max(...values.map((value) => value.length));
    const labelEvery = Math.ceil((7 * longest + 8) / (x(1) - x(0)));
    const drawn = lines.map(([name, line]) =>
      line
        .filter(isMeasured)
        .map((result) => ({
          result,
          name,
          x: x(values.indexOf(valueOf(result))),
          y: y(reach(result, 0)),
        }))
        .sort((a, b) => a.x - b.x),
    );
    return [
      levels.map((level) => levelLine(frame, y(level), `${level}${unit}`)),
      values.map((value, i) => i % labelEvery === 0 && bottomLabel(frame, x(i), value)),
      drawn.map((points) => [
        svg("polyline", { class: "frontier", points: points.map((at) => [at.x, at.y]).join(" ") }),
        points.map(({ result, ...at }) => [
          hasNoise &&
            svg("line", {
              class: "uncertainty",
              x1: at.x,
              x2: at.x,
              y1: y(reach(result, -1)),
              y2: y(reach(result, 1)),
            }),
          svg("circle", {
            class: "point leading",
            cx: at.x,
            cy: at.y,
            r: 4,
            tabindex: 0,
            ...explained(`${result.allocator}\n${title} ${show(result[field])}`),
          }),
        ]),
      ]),
      lines.length > 1 && placeLabels(drawn.flatMap((points) => points.slice(-1)), frame),
    ];
  });
}

function sweepCards(results, space) {
  const swept = results.filter((result) => result.sweep);
  const macros = new Set(swept.flatMap(({ sweep }) => Object.keys(sweep.values)));
  const plots = [
    { ...space, scale: 100, unit: "%", least: 0.001, show: percent },
    {
      title: "speed against libc",
      field: "speed_ratio",
      scale: 1,
      unit: "×",
      least: 0.02,
      show: times,
      hasNoise: true,
    },
    {
      title: "steps an operation",
      field: "steps_per_op",
      scale: 1,
      unit: "",
      least: 0.002,
      show: tenths,
    },
  ];
  return [...macros].map((macro) =>
    card(
      `Sweep of ${macro}`,
      html(
        "div",
        { class: "columns" },
        plots.map((plot) => sweepChart(macro, sweepLines(swept, macro), plot)),
      ),
      swept.some((result) => !result.valid) &&
        hint("A value at which the allocator failed has no point; the standings say why."),
    ),
  );
}

function comparisonPage(data) {
  const { results, traces } = data;
  const asProgram = results[0].as_program;
  const space = asProgram
    ? { title: "resident utilization", field: "resident_util" }
    : { title: "utilization", field: "util" };
  const timed = results
    .filter((result) => result.valid && result.speed_ratio > 0)
    .map((result) => ({ ...result, util: result[space.field] }));
  const scored = timed.filter((result) => result.util !== null);
  const leader = (label, field, format) => {
    const result = scored[indexOfLeast(scored.map((each) => -each[field]))];
    const noise = field === "speed_ratio" && result.speed_uncertainty > 0;
    return [
      label,
      format(result[field]),
      [result.allocator, noise && `, ${margin(result.speed_uncertainty)}`],
    ];
  };
  return [
    pageHeader(
      "Allocators compared",
      [
        `${results[0].course} course`,
        counted(results.length, "allocator"),
        counted(traces.length, "trace"),
        asProgram && "each run as a program",
      ],
      scored.length
        ? [
            leader("Best relative index", "relative_index", tenths),
            leader(`Best ${space.title}`, "util", percent),
            leader("Best speed against libc", "speed_ratio", times),
          ]
        : [],
    ),
    sweepCards(results, space),
    scored.length > 0 &&
      card(
        `${asProgram ? "Resident utilization" : "Utilization"} against speed`,
        frontierChart(
          scored,
          timed.filter((result) => result.util === null),
        ),
        hint(
          "The line is the frontier: no other allocator beats a filled point on both utilization and speed. " +
            "A bar through a point is the uncertainty of its speed.",
        ),
      ),
    card(
      "Standings",
      standingsTable(data),
      wasteGlossary(),
      hint(
        "A rank is 1 + the number of allocators whose relative index is higher by more than the " +
          "timing's noise; = marks one that is within the noise of another.",
      ),
      hint(
        "Against libc is the geometric mean of each trace's speed over libc's, so every trace " +
          "counts alike; the uncertainty is that mean's. Kops is the course's own mean, which the " +
          "slowest traces can dominate. The two may put allocators in different orders.",
      ),
      asProgram &&
        hint(
          "Each sample is one replay in a new process, with payloads written. Resident is the peak " +
            "payload over the peak growth of that process, and the ranks and the frontier go by it.",
        ),
      results.map(
        ({ allocator, library, library_version: version, error }) =>
          library && !error && hint(`${allocator} is ${library}${version ? ` (${version})` : ""}`),
      ),
      results.map(({ allocator, notes }) => notes.map((note) => notice(`${allocator}: ${note}`))),
    ),
    sideBySide(data),
  ];
}
