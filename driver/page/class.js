/* The page for mdriver grade. */

function median(values) {
  const sorted = [...values].sort((a, b) => a - b),
    middle = (sorted.length - 1) / 2;
  return sorted.length ? (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2 : null;
}

function failuresByKind(students) {
  const counts = new Map();
  for (const { error } of students)
    if (error) counts.set(kindName(error), (counts.get(kindName(error)) ?? 0) + 1);
  if (counts.size === 0) return hint("No submission failed.");
  const most = Math.max(...counts.values());
  return [
    sortableTable(
      "Failures by kind",
      [
        { title: "Kind", value: ([kind]) => kind },
        {
          title: "Submissions",
          style: "bar",
          ascending: false,
          value: ([, count]) => count,
          show: (count) =>
            html("div", { class: "split holes", style: `width: ${(100 * count) / most}%` }),
        },
        numberColumn("Count", 1, grouped),
      ],
      [...counts],
      2,
    ).node,
    hint("A submission counts once, by its first failure."),
  ];
}

function classTable(students) {
  const { node, rowNodes } = sortableTable(
    "Submissions",
    [
      { title: "Student", style: "name", value: (row) => row.student },
      { title: "Team", style: "name", value: (row) => row.team },
      numberColumn("Score", "grade", tenths),
      numberColumn("Util", "util", percent),
      numberColumn("Kops", "kops", grouped),
      numberColumn("Relative index", "relative_index", tenths),
      numberColumn("Traces passed", "passed", (passed, row) =>
        row.traces ? `${passed} of ${row.traces}` : "–",
      ),
      {
        title: "First failure",
        style: "message",
        value: (row) => row.error?.kind ?? null,
        show: (_, { error, failedOn }) => error && failureDetails({ ...error, trace: failedOn }),
      },
    ],
    students,
    0,
  );
  const oninput = ({ target }) =>
    students.forEach(({ student, team, error }, at) => {
      rowNodes[at].hidden = ![student, team, error && kindName(error)]
        .join("\n")
        .toLowerCase()
        .includes(target.value.toLowerCase());
    });
  return [
    html(
      "label",
      {},
      html("span", { class: "soft" }, "Find a student, team or kind of failure "),
      html("input", { type: "search", oninput }),
    ),
    node,
  ];
}

function classPage({ course, fullMarks, students }) {
  for (const { error, setAside } of students) if (error && setAside) error.kind = setAside;
  const valid = students.filter((row) => row.valid),
    grades = valid.map((row) => row.grade);
  return [
    pageHeader(
      "Class results",
      [`${course} course`, counted(students.length, "submission")],
      [
        ["Valid", grouped(valid.length), `of ${grouped(students.length)}`],
        ["Median valid score", tenths(median(grades)), `of ${fullMarks}`],
        ["Median utilization", percent(median(valid.map((row) => row.util))), "of the valid"],
      ],
    ),
    html(
      "div",
      { class: "columns" },
      card("Scores", gradeHistogram(grades, students.length - valid.length, fullMarks || 100)),
      card("Failures by kind", failuresByKind(students)),
    ),
    card("Submissions", classTable(students)),
  ];
}
