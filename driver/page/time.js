/* Where the time went: the dearest traces, the hottest lines, and the evidence. */

function timeCard({ time }) {
  if (!time) return null;
  const share = numberColumn("Share", "share", percent);
  const name = (title, field) => ({ title, style: "name", value: (row) => row[field] });
  const code = { ...name("Code", "text"), show: (text) => html("code", {}, text) };
  return card(
    "Where the time went",
    /* The evidence may begin with a function's name, which keeps its case. */
    time.evidence &&
      notice(/^(a|the) /.test(time.evidence) ? sentence(time.evidence) : `${time.evidence}.`),
    time.growth && notice(sentence(time.growth)),
    html(
      "div",
      { class: "columns sidebar" },
      sortableTable("Dearest traces", [name("Trace", "trace"), share], time.dearest).node,
      time.lines.length > 0 &&
        sortableTable(
          "Hottest lines",
          [name("Line", "source"), name("Function", "function"), code, share],
          time.lines,
        ).node,
    ),
  );
}
