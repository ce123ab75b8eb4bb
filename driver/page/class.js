/* The page for mdriver grade. */

function median(values) {
  const sorted = [...values].sort((a, b) => a - b),
    middle = (sorted.length - 1) / 2;
  return sorted.length ? (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2 : null;
}

/* The word that grades.csv has. */
const statusOf = ({ setAside, error, valid }) =>
  setAside ??
  { build: "build_error", rule: "broke_rule" }[error?.kind] ??
  (valid ? "ok" : "failed");

const firstError = ({ error, failed }) => error ?? failed[0]?.error ?? null;

function tally(caption, title, labels) {
  const counts = new Map();
  for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + 1);
  const most = Math.max(...counts.values());
  return sortableTable(
    caption,
    [
      { title, value: ([label]) => label },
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
  ).node;
}

/* Without case, accents or underscores. Some letters have no form that is a letter and an accent. */
function folded(text) {
  const PLAIN = { ß: "ss", æ: "ae", ð: "d", ø: "o", đ: "d", ı: "i", ł: "l", œ: "oe", _: " " };
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/./g, (letter) => PLAIN[letter] ?? letter);
}

/* A name matches anywhere, but a status only where a word starts: "ok" must not find "broke". */
function matcher(row) {
  const names = folded([row.student, row.team, ...row.failed.map(({ name }) => name)].join("\n"));
  const kinds = [row.error, row.failed[0]?.error].map((error) => error?.kind);
  const labels = folded(
    [
      "",
      statusOf(row),
      row.late ? "late" : "",
      awaitsMarks(row) ? "to mark" : "",
      ...(row.setAside ? ["could not be graded"] : kinds),
    ].join(" "),
  );
  return (word) => names.includes(word) || labels.includes(` ${word}`);
}

const itemTitle = ({ name }) => `${name[0].toUpperCase()}${name.slice(1)}`;
const awaitsMarks = ({ rubric }) => rubric?.items.some((item) => item.to_mark);

function remarksOnPoints({ items, overridden, comment }) {
  return [
    items
      .filter(({ name, points, to_mark }) => points < 0 || (to_mark && name === "checker"))
      .map((item) => hint(`${itemTitle(item)}: ${item.note}`)),
    overridden && hint("Staff set this score, in place of the sum."),
    comment && hint(`Comment: ${comment}`),
  ];
}

/* Every student has the same items. */
function pointsTable(students) {
  const hundredths = unlessMissing((points) => points.toFixed(2));
  const itemColumn = (item, at) => ({
    title: itemTitle(item),
    style: "number",
    value: ({ rubric }) => rubric.items[at].points,
    show: (points, { rubric }) =>
      html(
        "span",
        { title: rubric.items[at].note, class: points < 0 && "bad" },
        points === null && rubric.items[at].to_mark ? "to mark" : hundredths(points),
      ),
  });
  return sortableTable(
    "Points",
    [
      { title: "Student", style: "name", value: (row) => row.student },
      numberColumn("Score", "grade", hundredths),
      ...students[0].rubric.items.map(itemColumn),
      {
        title: "Penalties and comments",
        style: "message",
        value: (row) => row.rubric.comment,
        show: (_, row) => remarksOnPoints(row.rubric),
      },
    ],
    students,
    0,
  );
}

function remarksOn({ setAside, error, failed, notes }) {
  const [first, ...others] = failed;
  return [
    error && failureDetails({ ...error, kind: setAside ?? error.kind }),
    first && failureDetails({ ...first.error, trace: first.name }),
    others.length > 0 && hint(`Also fails ${others.map(({ name }) => name).join(", ")}`),
    notes.map((note) => hint(note)),
  ];
}

function hiddenColumns(students) {
  const measured = (row) => row.hiddenUtil !== null || row.hiddenFailed > 0;
  if (!students.some(measured)) return [];
  const points = (change) => `${change < 0 ? "−" : "+"}${tenths(100 * Math.abs(change))}`;
  return [
    numberColumn("Hidden util", "hiddenUtil", percent),
    { ...numberColumn("Change", "hiddenChange", unlessMissing(points)), ascending: true },
    {
      title: "Hidden failed",
      style: "number",
      value: (row) => (measured(row) ? row.hiddenFailed : null),
      show: (count) => (count > 0 ? html("span", { class: "bad" }, count) : grouped(count)),
    },
  ];
}

function classTable(students) {
  const hidden = hiddenColumns(students);
  const { node, rowNodes } = sortableTable(
    "Submissions",
    [
      { title: "Student", style: "name", value: (row) => row.student },
      { title: "Team", style: "name", value: (row) => row.team },
      {
        title: "Status",
        style: "status",
        value: (row) => `${statusOf(row)}${row.late ? ", late" : ""}`,
      },
      numberColumn("Score", "grade", tenths),
      numberColumn("Util", "util", percent),
      numberColumn("Kops", "kops", grouped),
      ...stepsColumns(students),
      numberColumn("Relative index", "relative_index", tenths),
      numberColumn("Traces passed", "passed", (passed, row) =>
        row.traces ? `${passed} of ${row.traces}` : "–",
      ),
      ...hidden,
      {
        title: "Failures and notes",
        style: "message",
        value: (row) => row.setAside ?? firstError(row)?.kind ?? null,
        show: (_, row) => remarksOn(row),
      },
    ],
    students,
    0,
  );
  const points = students[0]?.rubric && pointsTable(students);
  const matchers = students.map(matcher),
    found = html("span", { class: "soft", role: "status" });
  const oninput = ({ target }) => {
    const words = folded(target.value).match(/\S+/g) ?? [];
    rowNodes.forEach((row, at) => (row.hidden = !words.every(matchers[at])));
    points?.rowNodes.forEach((row, at) => (row.hidden = rowNodes[at].hidden));
    const shown = rowNodes.filter((row) => !row.hidden).length;
    refill(found, words.length > 0 && (shown ? `${shown} of ${students.length}` : "No match"));
  };
  return [
    html(
      "div",
      { class: "row" },
      html(
        "label",
        {},
        html("span", { class: "soft" }, "Find a student, team, status, failure or failed trace "),
        html("input", { type: "search", oninput }),
      ),
      found,
    ),
    points && [html("h3", {}, "Points"), points.node, html("h3", {}, "Results")],
    node,
    hidden.length > 0 &&
      hint("Change is the utilization on the hidden traces less that on the originals, in points."),
  ];
}

function classPage({ course, fullMarks, students }) {
  const valid = students.filter((row) => row.valid),
    setAside = students.filter((row) => row.setAside),
    failed = students.filter((row) => !row.valid && !row.setAside),
    late = students.filter((row) => row.late).length,
    toMark = students.filter(awaitsMarks).length,
    hasRubric = students.some((row) => row.rubric),
    grades = valid.map((row) => row.grade);
  /* Under a rubric, a submission that failed can still have points. */
  const charted = hasRubric ? [...valid, ...failed].map((row) => row.grade) : grades;
  const share = (label, rows) => [label, grouped(rows.length), `of ${grouped(students.length)}`];
  return [
    pageHeader(
      "Class results",
      [
        `${course} course`,
        counted(students.length, "submission"),
        late && `${late} late`,
        toMark && `${toMark} to mark`,
      ],
      [
        share("Valid", valid),
        share("Failed", failed),
        ...(setAside.length ? [share("Could not be graded", setAside)] : []),
        ["Median valid score", tenths(median(grades)), `of ${fullMarks}`],
        ["Median utilization", percent(median(valid.map((row) => row.util))), "of the valid"],
      ],
    ),
    html(
      "div",
      { class: "columns" },
      card("Scores", gradeHistogram(charted, hasRubric ? null : failed.length, fullMarks || 100)),
      card(
        "Failures by kind",
        failed.length
          ? [
              tally(
                "Failures by kind",
                "Kind",
                failed.map((row) => kindName(firstError(row))),
              ),
              hint("A submission counts once, by its first failure."),
            ]
          : hint("No submission failed."),
        setAside.length > 0 && [
          html("h2", {}, "Could not be graded"),
          tally("Could not be graded", "Status", setAside.map(statusOf)),
        ],
      ),
    ),
    card("Submissions", classTable(students)),
  ];
}
