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
      numberColumn("Kops", "kops", grouped),
      numberColumn("Against libc", "speed_ratio", times),
      numberColumn("Uncertainty", "speed_uncertainty", margin),
      ...stepsColumns(results),
      numberColumn("Perf index", "perf_index", tenths),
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

function comparisonPage(data) {
  const { results, traces } = data;
  const timed = results.filter((result) => result.valid && result.speed_ratio > 0);
  const scored = timed.filter((result) => !result.peer && result.util !== null);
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
      ],
      scored.length
        ? [
            leader("Best relative index", "relative_index", tenths),
            leader("Best utilization", "util", percent),
            leader("Best speed against libc", "speed_ratio", times),
          ]
        : [],
    ),
    scored.length > 0 &&
      card(
        "Utilization against speed",
        frontierChart(
          scored,
          timed.filter((result) => result.peer),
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
      results.map(({ allocator, notes }) => notes.map((note) => notice(`${allocator}: ${note}`))),
    ),
    sideBySide(data),
  ];
}
