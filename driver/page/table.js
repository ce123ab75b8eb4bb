/* A table that sorts by any column. */

/*
 * A column has a title and value(row), by which it sorts; and may have show(value, row) and a
 * style. Rows without a value come last either way. `rowNodes` is in the order of `rows`.
 */
function sortableTable(caption, columns, rows, firstSort) {
  const rowNodes = rows.map((row) =>
    html(
      "tr",
      {},
      columns.map(({ title, value, show, style }) => {
        const content = show ? show(value(row), row) : value(row);
        return html(
          "td",
          { class: style, "data-title": title, "data-missing": content === "–" },
          content,
        );
      }),
    ),
  );
  const body = html("tbody", {}, rowNodes);
  const heads = columns.map(({ title, style }, index) =>
    html(
      "th",
      { scope: "col", class: style },
      html("button", { onclick: () => sortBy(index) }, title),
    ),
  );
  const collator = new Intl.Collator(undefined, { numeric: true });

  function sortBy(index) {
    const { value, style, ascending = style !== "number" } = columns[index];
    const before = heads[index].getAttribute("aria-sort");
    const sign = (before ? before === "descending" : ascending) ? 1 : -1;
    for (const head of heads) head.removeAttribute("aria-sort");
    heads[index].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const order = rows
      .map((row, at) => [value(row), rowNodes[at]])
      .sort(([a], [b]) => {
        if (a === null || b === null) return (a === null) - (b === null);
        return sign * (typeof a === "string" ? collator.compare(a, b) : a - b);
      });
    body.append(...order.map(([, node]) => node));
  }

  if (firstSort !== undefined) sortBy(firstSort);
  const table = html(
    "table",
    { "aria-label": caption, class: columns.length > 4 && "wide" },
    html("thead", {}, html("tr", {}, heads)),
    body,
  );
  return { node: html("div", { class: "scroller" }, table), rowNodes };
}

/* No column, unless steps were counted. */
const stepsColumns = (rows) =>
  rows.some((row) => row.steps_per_op)
    ? [{ ...numberColumn("Steps an operation", "steps_per_op", tenths), ascending: true }]
    : [];

const numberColumn = (title, field, show) => ({
  title,
  value: (row) => row[field],
  show,
  style: "number",
});
