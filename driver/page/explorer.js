/* One trace under one or two allocators, with a slider and a zoom that their panels share. */

const [LEAST_MOMENTS, LEAST_BYTES] = [8, 128];

/* Moves and if need be resizes a range so that it lies within [0, limit]. */
function rangeWithin([from, to], least, limit) {
  const span = Math.min(Math.max(to - from, least), limit);
  const start = clamp((from + to - span) / 2, 0, limit - span);
  return [start, start + span];
}

const around = (middle, span) => [middle - span / 2, middle + span / 2];
const spanOf = ([from, to]) => to - from;

const mapLegend = ({ smallest, largest }) =>
  html(
    "ul",
    { class: "keys legend" },
    html(
      "li",
      {},
      `block size ${shortBytes(smallest)}`,
      html("span", { class: "ramp" }),
      shortBytes(largest),
    ),
    key("free", "no payload"),
    key("beyond", "past the break"),
  );

class Explorer {
  constructor() {
    this.node = html("div", { class: "stack" });
    this.panels = [];
    redraws.push(() => this.redraw());
  }

  /* A side is {name, heading, outcome, map}: outcome is its entry for the trace, and map may be null. */
  open(trace, sides) {
    tip.hide();
    this.trace = trace;
    this.paired = sides.length > 1;
    const panels = sides.map(({ map, name }) => map && new InteractivePanel(this, map, name));
    this.panels = panels.filter(Boolean);
    const maps = this.panels.map(({ map }) => map),
      fault = maps.find((map) => map.fault)?.fault;
    const marks = this.panels.flatMap((panel) => panel.marks);
    this.ops = Math.max(0, ...maps.map((map) => map.ops));
    this.heap = Math.max(LEAST_BYTES, ...maps.map((map) => map.heap));
    /* A failure is at the very edge of the map, and its block may be just past the heap's end. */
    this.duration = (this.ops + 0.5) * (fault ? 1.04 : 1);
    this.extent = Math.max(
      this.heap,
      ...marks.map((mark) => mark.offset + mark.size).filter((end) => end < 4 * this.heap),
    );
    this.time = [0, this.duration];
    this.space = [0, (this.extent *= 1.02)];
    const split = maps.map((map) => new Map(map.lines).get(map.splitLine)).find(Boolean);
    this.moment = fault?.moment ?? split ?? Math.min(trace.peak, this.ops);

    const layout = { class: this.paired ? "panels pair" : "panels" };
    refill(
      this.node,
      html(
        "div",
        layout,
        sides.map(({ heading, outcome, map }, i) =>
          html(
            "div",
            { class: "panel" },
            html(
              "div",
              { class: "stack" },
              heading,
              outcome && traceVerdict(outcome, map, (text) => this.linkLines(text, panels[i])),
              this.remarksOn(panels[i], outcome),
            ),
            panels[i] && [panels[i].timeline, mapLegend(trace), panels[i].canvas],
          ),
        ),
      ),
      this.panels.length > 0 && [
        this.makeSlider(),
        html(
          "div",
          layout,
          panels.map((panel) => html("div", { class: "stack" }, panel?.state, panel?.strip)),
        ),
        this.makeControls(fault, marks),
      ],
    );
    this.redraw();
  }

  /* Each trace line that the text names becomes a link to its moment. */
  linkLines(text, panel) {
    const moments = new Map(panel?.map.lines);
    return text.split(/\b(line \d+)\b/).map((piece) => {
      const moment = moments.get(Number(/^line (\d+)$/.exec(piece)?.[1]));
      const onclick = (event) => {
        event.preventDefault();
        this.setMoment(moment);
        panel.state.scrollIntoView({ block: "nearest" });
      };
      return moment ? html("a", { href: "", onclick }, piece) : piece;
    });
  }

  remarksOn(panel, outcome) {
    if (!panel) return hint("There is no heap map: this trace was not run in the lab's heap.");
    const { map, history, marks } = panel;
    return [
      history.moments &&
        notice(
          `Reduced to keep this page small: ${counted(map.ops, "operation")} are shown as ` +
            `${counted(map.columns, "moment")} by ${counted(map.rows, "band")} of ${shortBytes(map.rowBytes)}, and only the ` +
            `${grouped(history.blocks.length)} blocks that cover most of the map are named.`,
        ),
      outcome.error && !map.fault && hint("The map shows the checked replay, which passed."),
      marks.length > 0 &&
        html(
          "ul",
          { class: "keys" },
          marks.map((mark) =>
            key(
              "marked",
              html("b", {}, mark.role),
              ` id ${mark.id}, ${counted(mark.size, "byte")} at ${address(mark.offset)}, from `,
              this.linkLines(`line ${mark.line}`, panel),
            ),
          ),
        ),
    ];
  }

  makeSlider() {
    const onkeydown = (event) => {
      const direction = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
      if (!direction || event.altKey) return;
      event.preventDefault();
      this.step(direction);
    };
    this.slider = html("input", {
      class: "slider",
      type: "range",
      "aria-label": "Operation",
      onkeydown,
      oninput: () => this.setMoment(this.slider.valueAsNumber),
    });
    const stepper = (text, direction, label) =>
      html(
        "button",
        { onclick: () => this.step(direction), "aria-label": label, title: label },
        text,
      );
    return html(
      "div",
      { class: "transport" },
      stepper("‹", -1, "Previous operation"),
      stepper("›", 1, "Next operation"),
      this.slider,
    );
  }

  makeControls(fault, marks) {
    const { peak } = this.trace;
    return html(
      "div",
      { class: "row" },
      html(
        "p",
        { class: "soft small grow" },
        "Hover or tap to name a block, click to choose a moment, drag to zoom. " +
          "On the map, ← → step through operations, ↑ ↓ through blocks, and + − 0 zoom.",
      ),
      fault && button("Zoom to failure", () => this.zoomToFailure(fault, marks)),
      peak <= this.ops && button("Peak", () => this.setMoment(peak)),
      button("+", () => this.zoomBy(0.5), "Zoom in"),
      button("−", () => this.zoomBy(2), "Zoom out"),
      button("Whole map", () => this.zoomBy(Infinity)),
    );
  }

  redraw() {
    if (this.panels.length === 0 || !this.node.isConnected) return;
    this.slider.min = Math.ceil(this.time[0]);
    this.slider.max = Math.min(Math.floor(this.time[1]), this.ops);
    for (const panel of this.panels) panel.layOut();
    if (!this.paired) {
      const [{ x }] = this.panels,
        THUMB = 16; // so that the thumb stays under the map's cursor
      this.slider.style.marginLeft = `${x(Number(this.slider.min)) - MARGIN.left}px`;
      this.slider.style.width = `${x(Number(this.slider.max)) - x(Number(this.slider.min)) + THUMB}px`;
    }
    this.showMoment();
  }

  showMoment() {
    tip.hide();
    for (const panel of this.panels) panel.draw();
    this.slider.value = this.moment;
    this.slider.setAttribute("aria-valuetext", this.panels[0].state.innerText);
  }

  setMoment(moment) {
    this.moment = clamp(Math.round(moment), 0, this.ops);
    if (!this.reveal(this.moment)) this.showMoment();
  }

  /* By one operation, or by one column of a reduced map. */
  step(direction) {
    const moments =
      this.panels.every((panel) => panel.history.moments) && this.panels[0].history.moments;
    if (!moments) this.setMoment(this.moment + direction);
    else if (direction > 0) this.setMoment(moments.find((each) => each > this.moment) ?? this.ops);
    else this.setMoment(moments.findLast((each) => each < this.moment) ?? 0);
  }

  /* Pans to a point that is out of sight. Returns whether it had to. */
  reveal(moment, offset = this.space[0]) {
    const [time, space] = [
      [this.time, moment],
      [this.space, offset],
    ].map(([range, value]) => (gapTo(value, ...range) ? around(value, spanOf(range)) : range));
    if (time === this.time && space === this.space) return false;
    this.zoomTo(time, space);
    return true;
  }

  zoomTo(time, space) {
    this.time = rangeWithin(time, LEAST_MOMENTS, this.duration);
    this.space = rangeWithin(space, LEAST_BYTES, this.extent);
    this.moment = Math.min(
      clamp(this.moment, Math.ceil(this.time[0]), Math.floor(this.time[1])),
      this.ops,
    );
    this.redraw();
  }

  /* About the chosen moment, and the block that is pointed at or was just placed. */
  zoomBy(factor) {
    const [first] = this.panels;
    const block =
      this.panels.find((panel) => panel.pointed)?.pointed ??
      first.history.operations?.[first.moment - 1];
    const middle =
      block && !gapTo(block.offset, ...this.space)
        ? block.offset + block.size / 2
        : sum(this.space) / 2;
    this.zoomTo(
      around(this.moment, Math.min(spanOf(this.time) * factor, this.duration)),
      around(middle, Math.min(spanOf(this.space) * factor, this.extent)),
    );
  }

  zoomToFailure(fault, marks) {
    const inSight = marks.filter((mark) => !gapTo(mark.offset, 0, this.extent));
    const low = Math.min(...inSight.map((mark) => mark.offset)),
      high = Math.max(...inSight.map((mark) => mark.offset + mark.size));
    this.moment = fault.moment;
    this.zoomTo(
      [fault.moment - 40, fault.moment + 3],
      inSight.length ? around((low + high) / 2, 3 * (high - low)) : this.space,
    );
  }
}
