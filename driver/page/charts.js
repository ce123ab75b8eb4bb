/* The SVG charts. Each is drawn at its real width, so that its text keeps its size. */

/* draw(frame) returns the shapes to go within the frame's left, right, top and bottom. */
function chart(label, height, titles, draw) {
  const node = html("div");
  redraws.push(() => {
    const width = Math.max(node.clientWidth, 200),
      frame = { left: 44, right: width - 12, top: 28, bottom: height - 42 };
    refill(
      node,
      svg(
        "svg",
        { width, height, role: "group", "aria-label": label },
        svg("text", { x: 0, y: 12 }, titles.y),
        svg(
          "text",
          { x: (frame.left + frame.right) / 2, y: height - 4, "text-anchor": "middle" },
          titles.x,
        ),
        draw(frame),
      ),
    );
  });
  return node;
}

const levelLine = ({ left, right }, y, label, style = "grid") => [
  svg("line", { class: style, x1: left, x2: right, y1: y, y2: y }),
  svg(
    "text",
    style === "grid" ? { x: left - 6, y: y + 4, "text-anchor": "end" } : { x: left + 4, y: y + 14 },
    label,
  ),
];

const bottomLabel = ({ bottom }, x, label) =>
  svg("text", { x, y: bottom + 17, "text-anchor": "middle" }, label);
const uprightLine = ({ top, bottom }, x, style) =>
  svg("line", { class: style, x1: x, x2: x, y1: top, y2: bottom });

/* Puts each point's name at the nearest spot that is clear, with a line to it if that is far. */
function placeLabels(points, frame) {
  const taken = points.map(({ x, y }) => ({
    left: x - 6,
    right: x + 6,
    top: y - 6,
    bottom: y + 6,
  }));
  const isClear = (box) =>
    box.left >= frame.left &&
    box.right <= frame.right + 10 &&
    box.top >= frame.top - 12 &&
    box.bottom <= frame.bottom &&
    taken.every(
      (other) =>
        box.right < other.left ||
        box.left > other.right ||
        box.bottom < other.top ||
        box.top > other.bottom,
    );
  const ruler = html("canvas").getContext("2d");
  ruler.font = "600 12px system-ui, sans-serif";
  return points.map(({ x, y, name, leading }) => {
    const width = ruler.measureText(name).width;
    const spots = [0, -14, 14, -28, 28, -42, 42, -56, 56, -70, 70].flatMap((rise) =>
      [1, -1].map((side) => {
        const near = x + side * (9 + Math.abs(rise) / 4),
          left = side > 0 ? near : near - width;
        return {
          near,
          side,
          rise,
          left,
          right: left + width,
          top: y + rise - 6,
          bottom: y + rise + 6,
        };
      }),
    );
    const spot = spots.find(isClear);
    if (!spot) return null; // it is still named on hover, and in the table
    taken.push(spot);
    return [
      spot.rise !== 0 &&
        svg("line", {
          class: "leader",
          x1: x,
          y1: y,
          x2: spot.near - 2 * spot.side,
          y2: y + spot.rise,
        }),
      svg(
        "text",
        {
          class: leading ? "label leading" : "label",
          x: spot.near,
          y: y + spot.rise + 4,
          "text-anchor": spot.side > 0 ? "start" : "end",
        },
        name,
      ),
    ];
  });
}

/* `scored` have a utilization and a speed; `peers` have only a speed. */
function frontierChart(scored, peers) {
  const speeds = [...scored, ...peers].map((result) => Math.log10(result.speed_ratio));
  const across = [Math.min(...speeds) - 0.25, Math.max(...speeds) + 0.25];
  const utils = scored.map((result) => 100 * result.util);
  const up = [Math.max(0, 10 * Math.floor((Math.min(...utils) - 3) / 10)), Math.max(100, ...utils)];
  const titles = { x: "speed relative to libc (log scale)", y: "utilization" };
  return chart("Utilization against speed", 460, titles, (frame) => {
    const x = linearScale(across, frame.left, frame.right),
      y = linearScale(up, frame.bottom, frame.top);
    const steps = x(1) - x(0) > 150 ? [1, 2, 5] : [1];
    const ratios = ticks([across[0] - 1, across[1]], Infinity)
      .flatMap((power) => steps.map((step) => step * 10 ** power))
      .filter((ratio) => !gapTo(Math.log10(ratio), ...across));
    const points = scored
      .map((result) => ({
        result,
        name: result.allocator,
        leading: result.frontier,
        x: x(Math.log10(result.speed_ratio)),
        y: y(100 * result.util),
      }))
      .sort((a, b) => b.leading - a.leading || a.x - b.x);
    const leaders = points.filter((point) => point.leading);
    const stairs = leaders
      .map((point, i) => `${i ? "V" : `M${frame.left} `}${point.y}H${point.x}`)
      .join("");
    return [
      ticks(up, 8).map((value) => levelLine(frame, y(value), `${value}%`)),
      ratios.map((ratio) => [
        uprightLine(frame, x(Math.log10(ratio)), "grid"),
        bottomLabel(frame, x(Math.log10(ratio)), `${Number(ratio.toPrecision(1))}×`),
      ]),
      levelLine(
        frame,
        y(100 * scored[0].ceiling),
        `ceiling ${percent(scored[0].ceiling)}`,
        "guide",
      ),
      peers.map(({ allocator, speed_ratio: ratio }, i) => [
        uprightLine(frame, x(Math.log10(ratio)), "guide"),
        svg(
          "text",
          { x: x(Math.log10(ratio)) - 4, y: frame.bottom - 6 - 14 * i, "text-anchor": "end" },
          allocator,
        ),
      ]),
      svg("path", { class: "frontier", d: `${stairs}V${frame.bottom}` }),
      points.map(({ result, ...at }) => {
        const reach = (x(1) - x(0)) * Math.LOG10E * result.speed_uncertainty;
        const [x1, x2] = [at.x - reach, at.x + reach].map((end) =>
          clamp(end, frame.left, frame.right),
        );
        return svg("line", { class: "uncertainty", x1, x2, y1: at.y, y2: at.y });
      }),
      placeLabels(points, frame),
      /* The frontier goes on top, and a hollow point is the larger, so that neither hides the other. */
      [...points].reverse().map(({ result, leading, ...at }) =>
        svg("circle", {
          class: leading ? "point leading" : "point",
          cx: at.x,
          cy: at.y,
          r: leading ? 4 : 6,
          tabindex: 0,
          ...explained(
            `${result.allocator}\n${percent(result.util)} utilization, ` +
              `${times(result.speed_ratio)} libc's speed, ${margin(result.speed_uncertainty)}${leading ? "\non the frontier" : ""}`,
          ),
        }),
      ),
    ];
  });
}

/* Those that failed have a column of their own, before the scores. Those not graded have none. */
function gradeHistogram(grades, failed, fullMarks) {
  const BINS = 20,
    width = fullMarks / BINS,
    counts = new Array(BINS).fill(0);
  for (const grade of grades) counts[clamp(Math.floor(grade / width), 0, BINS - 1)]++;
  const up = [0, 1.08 * Math.max(1, failed, ...counts)];
  return chart("Distribution of scores", 260, { x: "score", y: "submissions" }, (frame) => {
    const x = linearScale([-2.5, BINS], frame.left, frame.right),
      y = linearScale(up, frame.bottom, frame.top);
    const column = (bin, count, style, name) =>
      count > 0 && [
        svg("rect", {
          class: style,
          x: x(bin) + 1,
          width: x(1) - x(0) - 2,
          y: y(count),
          height: frame.bottom - y(count),
          tabindex: 0,
          ...explained(`${name}\n${counted(count, "submission")}`),
        }),
        svg(
          "text",
          { class: "label", x: x(bin + 0.5), y: y(count) - 4, "text-anchor": "middle" },
          count,
        ),
      ];
    return [
      ticks(up, 5).map((value) => levelLine(frame, y(value), value)),
      failed !== null && bottomLabel(frame, x(-1.9), "failed"),
      ticks([0, fullMarks], 6).map((grade) => bottomLabel(frame, x(grade / width), grade)),
      column(-2.4, failed, "column failed", "failed"),
      counts.map((count, bin) =>
        column(bin, count, "column", `${tenths(bin * width)} to ${tenths((bin + 1) * width)}`),
      ),
    ];
  });
}
