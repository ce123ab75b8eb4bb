/* Steps through the call that did the harm, one store at a time. Each step is a text. */
function storeStepper(steps) {
  const heap = html("pre", { tabindex: 0, "aria-live": "polite" }, steps[0]);
  const slider = html("input", {
    type: "range",
    min: 0,
    max: steps.length - 1,
    value: 0,
    "aria-label": "Store",
    oninput: () => show(Number(slider.value)),
  });
  function show(step) {
    slider.value = step;
    heap.textContent = steps[slider.value];
  }
  return html(
    "details",
    { class: "notice stores", open: "" },
    html("summary", {}, "The harmful call, store by store"),
    html(
      "p",
      {},
      button("Previous store", () => show(Number(slider.value) - 1)),
      " ",
      slider,
      " ",
      button("Next store", () => show(Number(slider.value) + 1)),
    ),
    heap,
    hint("[N] marks a word that source line N has written in this call."),
  );
}
