/* The split of a heap into payload and waste. */

const PARTS = {
  payload: "the bytes requested",
  padding: "what the alignment forces on any allocator",
  overhead: "headers, rounding (internal fragmentation)",
  holes: "between blocks (external fragmentation)",
  tail: "unused, above the highest block",
};
const PART_NAMES = Object.keys(PARTS);

/* Each part's mean share of the heap, over the traces that have a split; null if none has. */
function wasteShares(traces) {
  const measured = traces.filter((trace) => trace.waste && trace.heap > 0);
  if (measured.length === 0) return null;
  return Object.fromEntries(
    PART_NAMES.map((part) => [
      part,
      sum(measured.map((trace) => trace.waste[part] / trace.heap)) / measured.length,
    ]),
  );
}

function wasteBar(shares) {
  if (!shares) return null;
  const text = PART_NAMES.map((part) => `${part} ${percent(shares[part])}`).join("\n");
  return html(
    "div",
    { class: "split", ...explained(text) },
    PART_NAMES.map((part) => html("span", { class: part, style: `width: ${100 * shares[part]}%` })),
  );
}

const wasteKeys = (describe) =>
  html(
    "ul",
    { class: "keys" },
    PART_NAMES.map((part) => key(part, describe(part))),
  );
const wasteGlossary = () => wasteKeys((part) => [html("b", {}, part), ": ", PARTS[part]]);

/* What there is to say about one allocator on one trace. */
function traceVerdict(trace, map, withLinks) {
  if (trace.error)
    return [
      failureDetails(trace.error, { class: "notice failure", open: "" }, withLinks),
      map?.stores && storeStepper(map.stores),
    ];
  const shares = wasteShares([trace]);
  return (
    shares && [
      wasteKeys((part) => [
        `${part} `,
        html("b", {}, percent(shares[part])),
        html("span", { class: "soft" }, ` ${shortBytes(trace.waste[part])}`),
      ]),
      map?.splitLine > 0 &&
        hint(
          withLinks(
            `With padding, the blocks need most room at line ${map.splitLine}, not at the peak. ` +
              "Overhead, holes and tail are measured there.",
          ),
        ),
      trace.waste.evidence && notice(withLinks(sentence(trace.waste.evidence))),
    ]
  );
}
