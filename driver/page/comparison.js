/* The page for mdriver compare. */

function firstFailure(result) {
  if (result.error) return failureDetails(result.error);
  const failed = result.traces.filter((trace) => trace.error);
  return html(
    "span",
    { class: "bad" },
    `failed ${failed.length} of ${result.traces.length}: ${kindName(failed[0].error)} on ${failed[0].name}`,
  );
}

function standingsTable(results) {
  const countsForUtil = ({ weight }) => weight === 1 || weight === 2;
  const showRank = unlessMissing(
    (rank) => `${results.filter((other) => other.rank === rank).length > 1 ? "=" : ""}${rank}`,
  );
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
            : firstFailure(result),
      },
      numberColumn("Util", "util", percent),
      numberColumn("Kops", "kops", grouped),
      numberColumn("Against libc", "speed_ratio", times),
      numberColumn("Perf index", "perf_index", tenths),
      numberColumn("Relative index", "relative_index", tenths),
    ],
    bestFirst,
    0,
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
  const utilOn = (side, trace) => mapped[side].result.traces[trace].util ?? 0;
  let trace = linkedTrace(
    traces,
    indexOfLeast(traces.map((_, at) => utilOn(worst, at) - utilOn(best, at))),
  );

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
  show();
  return card(
    "Heap maps side by side",
    html(
      "div",
      { class: "row" },
      chooser(
        "Trace",
        traces.map(({ name }) => name),
        trace,
        (index) => {
          trace = index;
          show();
        },
      ),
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
    return [label, format(result[field]), result.allocator];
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
          "The line is the frontier: no other allocator beats a filled point on both utilization and speed.",
        ),
      ),
    card(
      "Standings",
      standingsTable(results),
      wasteGlossary(),
      hint("Rank is by relative index; = marks a tie, within the timing's noise."),
      results.map(({ allocator, notes }) => notes.map((note) => hint(`${allocator}: ${note}`))),
    ),
    sideBySide(data),
  ];
}
