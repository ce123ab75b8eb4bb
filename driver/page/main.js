/* Builds the page that the data asks for, and keeps it drawn. */

const data = JSON.parse(document.getElementById("data").textContent);
const page = document.getElementById("page");
refill(
  page,
  { run: runPage, comparison: comparisonPage, class: classPage, stats: statsPage }[data.kind](data),
  html("footer", {}, `mdriver ${data.version}`),
);

let drawnSize;
function redrawAll() {
  drawnSize = `${page.clientWidth} ${innerHeight}`;
  tip.hide();
  for (const redraw of redraws) redraw();
}
function redrawIfResized() {
  if (drawnSize !== `${page.clientWidth} ${innerHeight}`) redrawAll();
}

redrawAll();
/* A scroll bar that appears narrows the page with no resize event. */
new ResizeObserver(() => requestAnimationFrame(redrawIfResized)).observe(page);
addEventListener("resize", redrawIfResized);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redrawAll);
addEventListener("keydown", (event) => event.key === "Escape" && tip.hide());
for (const gesture of ["wheel", "touchmove", "pointerdown"])
  addEventListener(gesture, () => tip.hide(), { passive: true });
