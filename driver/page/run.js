/* The page for one allocator. */

/* The trace that the address names, as in page.html#gcc.rep; or else `otherwise`. */
function linkedTrace(traces, otherwise) {
  const index = traces.findIndex(({ name }) => `#${encodeURIComponent(name)}` === location.hash);
  return index < 0 ? otherwise : index;
}

const indexOfLeast = (values) => values.indexOf(Math.min(...values));

function runHeader({ result, fullMarks }) {
  const failed = result.traces.filter((trace) => !trace.valid).length;
  const [team, ...members] = result.team;
  return pageHeader(
    result.allocator,
    [
      `${result.course} course`,
      result.bits && `${result.bits}-bit`,
      result.traces.length && counted(result.traces.length, "trace"),
      team && `team ${team}`,
      members[0],
      members[2],
    ],
    result.valid
      ? [
          ["Perf index", tenths(result.perf_index), `of ${fullMarks}`],
          ["Relative index", tenths(result.relative_index), "of 100"],
          ["Utilization", percent(result.util), `ceiling ${percent(result.ceiling)}`],
          ["Speed against libc", times(result.speed_ratio), `${grouped(result.kops)} Kops`],
        ]
      : [
          ["Perf index", "0", `of ${fullMarks}`],
          [
            "Failed",
            html(
              "span",
              { class: "bad" },
              result.error ? kindName(result.error) : counted(failed, "trace"),
            ),
            result.error ? "" : `of ${result.traces.length}`,
          ],
        ],
  );
}

function traceList(outcomes, choose) {
  const { node, rowNodes } = sortableTable(
    "Traces",
    [
      {
        title: "Trace",
        style: "name",
        value: (trace) => trace.name,
        show: (name) => html("button", {}, name),
      },
      {
        title: "Heap at its peak",
        style: "bar",
        value: (trace) => trace.util,
        show: (_, trace) =>
          trace.error
            ? html("span", { class: "bad" }, `failed: ${kindName(trace.error)}`)
            : wasteBar(wasteShares([trace])),
      },
      { ...numberColumn("Util", "util", percent), ascending: true },
    ],
    outcomes,
  );
  rowNodes.forEach((row, index) => row.addEventListener("click", () => choose(index)));
  return { node, rowNodes };
}

function runPage(data) {
  const { result, traces } = data,
    outcomes = result.traces;
  const opening = [
    runHeader(data),
    result.error && failureDetails(result.error, { class: "notice failure", open: "" }),
    result.notes.map((note) => notice(note)),
  ];
  if (outcomes.length === 0) return opening;

  const explorer = new Explorer(),
    heading = html("div", { class: "row" });
  const list = traceList(outcomes, (index) => {
    choose(index);
    heading.parentNode.scrollIntoView({ block: "nearest" });
  });
  function choose(index) {
    const outcome = outcomes[index];
    list.rowNodes.forEach((row, at) => {
      row.classList.toggle("chosen", at === index);
      row.querySelector("button").setAttribute("aria-pressed", at === index);
    });
    refill(
      heading,
      html("h2", { class: "grow" }, outcome.name),
      html(
        "span",
        { class: "soft" },
        [
          counted(outcome.ops, "operation"),
          outcome.heap && `heap of ${counted(outcome.heap, "byte")}`,
          outcome.kops && `${grouped(outcome.kops)} Kops`,
        ]
          .filter(Boolean)
          .join(" · "),
      ),
    );
    explorer.open(traces[index], [{ name: result.allocator, outcome, map: traces[index].maps[0] }]);
  }
  choose(
    linkedTrace(
      traces,
      indexOfLeast(outcomes.map((trace) => (trace.valid ? (trace.util ?? 1) : -1))),
    ),
  );
  return [
    opening,
    html(
      "div",
      { class: "columns sidebar" },
      card("Where the heap went", list.node, wasteGlossary()),
      html("section", { class: "card" }, heading, explorer.node),
    ),
  ];
}
