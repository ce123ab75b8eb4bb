/* The page for one allocator. */

function runHeader({ result, fullMarks }) {
  const failed = result.traces.filter((trace) => trace.error).length;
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
          [
            "Speed against libc",
            times(result.speed_ratio),
            result.speed_uncertainty > 0 && `${margin(result.speed_uncertainty)}, geometric mean`,
          ],
          ["Throughput", grouped(result.kops), "Kops, the course's mean"],
          ...(result.steps ? [["Counted speed", tenths(result.steps_per_op), "steps an operation"]] : []),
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
            result.error
              ? failed > 0 && `and ${counted(failed, "trace")} of ${result.traces.length}`
              : `of ${result.traces.length}`,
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
        show: (name, { weight }) => [
          html("button", {}, name),
          WEIGHT_REMARKS[weight] && html("div", { class: "soft small" }, WEIGHT_REMARKS[weight]),
        ],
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
  const list = traceList(outcomes, (index) => choose(index));
  const columns = html(
    "div",
    { class: "columns sidebar" },
    card("Where the heap went", list.node, wasteGlossary()),
    html("section", { class: "card" }, heading, explorer.node),
  );
  function show(index) {
    /* A page that got shorter would scroll, and move the list from under the pointer. */
    if (scrollY > 0)
      columns.style.minHeight = `${Math.min(columns.offsetHeight, innerHeight - columns.getBoundingClientRect().top)}px`;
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
          WEIGHT_REMARKS[outcome.weight],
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
  const worst = openingTrace(
    traces,
    (at) => outcomes[at].error,
    (at) => outcomes[at].util ?? 1,
  );
  const choose = followAddress(traces, worst, show);
  requestAnimationFrame(() => {
    const row = list.node.querySelector(".chosen");
    list.node.scrollTop = row.offsetTop + 3 * row.offsetHeight - list.node.clientHeight;
  });
  return [opening, columns, timeCard(result)];
}
