/* One allocator on one trace: its timeline, its heap map, and its heap at the chosen moment. */

const MARGIN = { left: 76, right: 10, top: 20, bottom: 34 };
const MOMENT_ROWS = 8;

/* In KiB and the like, unless a close zoom needs more digits than those have. */
function addressLabels(offsets) {
  const step = offsets[1] - offsets[0] || 1;
  const roundsWell = (offset) => {
    const unit = 1024 ** Math.floor(Math.log2(offset || 1) / 10);
    return Math.abs(Number((offset / unit).toPrecision(4)) * unit - offset) < step / 20;
  };
  return offsets.every(roundsWell)
    ? offsets.map((offset) => shortBytes(offset, 4))
    : offsets.map((offset) => `0x${offset.toString(16)}`);
}

/* Cuts a range of addresses into the rows of the strip, at round numbers. */
function wrapping([from, to]) {
  const unit = 2 ** Math.floor(Math.log2((to - from) / MOMENT_ROWS / 4)),
    low = unit * Math.floor(from / unit);
  return { low, rowBytes: unit * Math.ceil((to - low) / MOMENT_ROWS / unit) };
}

const gapTo = (value, from, to) => Math.max(0, from - value, value - to);

class Panel {
  /* `view` is the Explorer, which holds the moment and the zoom that its panels share. */
  constructor(view, map, name) {
    Object.assign(this, {
      view,
      map,
      name,
      history: unpackHistory(map, view.trace),
      marks: map.fault?.marks ?? [],
    });
    this.pointed = this.dragged = null;
    this.timeline = html("canvas", {
      class: "timeline",
      role: "img",
      "aria-label": `Live bytes and heap size over time, for ${name}`,
    });
    this.canvas = html("canvas", {
      class: "map",
      role: "application",
      "aria-label": `Heap map for ${name}. Left and right step through operations; up and down through live blocks.`,
    });
    this.strip = html("canvas", {
      class: "moment",
      role: "img",
      "aria-label": `The heap at this moment, for ${name}`,
    });
    this.state = html("p", { class: "state" });
  }

  /* A failed replay stops early, and stays at its last moment. */
  get moment() {
    return Math.min(this.view.moment, this.map.ops);
  }

  /* Paints the map's picture, which is kept until the zoom, size or theme changes. */
  layOut() {
    const { view, canvas } = this;
    this.width = Math.max(1, canvas.clientWidth - MARGIN.left - MARGIN.right);
    this.height = Math.max(1, canvas.clientHeight - MARGIN.top - MARGIN.bottom);
    this.x = linearScale(view.time, MARGIN.left, MARGIN.left + this.width);
    this.y = linearScale(view.space, MARGIN.top + this.height, MARGIN.top);
    this.wrap = wrapping(view.space);
    this.colourOf = sizeColours(view.trace.smallest, view.trace.largest);
    const raster = new Raster(this.width, this.height);
    for (const shape of this.history.shapes) {
      const [x, y, width, height] = this.boxOf(shape);
      const left = x - MARGIN.left,
        top = y - MARGIN.top,
        seam = !shape.fill && width > 5 && height > 5 ? 0.7 : 0;
      raster.add(
        left,
        top + seam,
        left + width - seam,
        top + height,
        this.colourOf(shape.typical ?? shape.size),
        shape.fill,
      );
    }
    this.picture = raster.develop();
    this.samples = Array.from({ length: this.width }, (_, pixel) =>
      this.sampleColumn(MARGIN.left + pixel),
    );
  }

  /* The most that is live, and the heap's size, within one column of pixels; null past the end. */
  sampleColumn(pixel) {
    const { history } = this;
    const [from, to] = [pixel, pixel + 1].map((edge) => Math.round(this.x.invert(edge)));
    if (from > this.map.ops) return null;
    const last = history.sampleAt(to);
    let live = 0;
    for (let at = history.sampleAt(from); at <= last; at++) live = Math.max(live, history.live[at]);
    return { live, heap: history.heap[last] };
  }

  boxOf({ born, end, offset, size }) {
    const left = this.x(born + 0.5),
      top = this.y(offset + size);
    return [left, top, this.x(end + 0.5) - left, this.y(offset) - top];
  }

  draw() {
    this.liveShapes = this.history.shapesAt(this.moment);
    this.drawTimeline();
    this.drawMap();
    this.drawStrip();
    this.describeMoment();
  }

  drawAddressAxis(pen, scale, range, count) {
    const values = ticks(range, count, true),
      labels = addressLabels(values);
    values.forEach((value, i) => {
      paint(pen, "soft", MARGIN.left - 4, Math.round(scale(value)) - 0.5, 4, 1);
      write(pen, labels[i], MARGIN.left - 6, scale(value), "right");
    });
  }

  drawCursor(pen, height) {
    const x = Math.round(this.x(this.moment));
    if (x < MARGIN.left || x > MARGIN.left + this.width) return;
    paint(pen, "card", x - 1.5, MARGIN.top, 3, height);
    paint(pen, "ink", x - 0.5, MARGIN.top, 1, height);
  }

  drawTimeline() {
    const { pen, height } = freshCanvas(this.timeline);
    const floor = height - 6,
      range = [0, this.view.heap],
      y = linearScale(range, floor, MARGIN.top + 2);
    const outline = (series) => {
      const path = new Path2D();
      this.samples.forEach(
        (sample, pixel) => sample && path.lineTo(MARGIN.left + pixel + 0.5, y(sample[series])),
      );
      return path;
    };
    const area = outline("live");
    area.lineTo(MARGIN.left + this.samples.filter(Boolean).length, floor);
    area.lineTo(MARGIN.left, floor);
    pen.fillStyle = themeColour("payload");
    pen.fill(area);
    pen.strokeStyle = themeColour("holes");
    pen.lineWidth = 2;
    pen.lineJoin = "round";
    pen.stroke(outline("heap"));
    paint(pen, "line", MARGIN.left, floor, this.width, 1);
    this.drawAddressAxis(pen, y, range, 4);
    this.drawCursor(pen, floor - MARGIN.top);

    paint(pen, "payload", MARGIN.left, 3, 10, 10);
    write(pen, "live bytes", MARGIN.left + 15, 8, "left");
    paint(pen, "holes", MARGIN.left + 88, 7, 14, 2);
    write(pen, "heap size", MARGIN.left + 107, 8, "left");
  }

  drawMap() {
    const { pen } = freshCanvas(this.canvas);
    const { left, top } = MARGIN,
      { width, height, view } = this,
      floor = top + height;
    this.drawAddressAxis(pen, this.y, view.space, height / 36);
    for (const moment of ticks(view.time, width / 75)) {
      const label = moment >= 1e6 && moment % 1e5 === 0 ? `${moment / 1e6}M` : grouped(moment);
      const x = this.x(moment),
        overhang = x + pen.measureText(label).width / 2 - (left + width + MARGIN.right);
      paint(pen, "soft", Math.round(x) - 0.5, floor, 1, 4);
      write(pen, label, x - Math.max(0, overhang), floor + 12, "center");
    }
    write(pen, "address", left - 6, 7, "right");
    write(pen, "operations", left + width / 2, floor + 27, "center");
    pen.strokeStyle = themeColour("line");
    pen.strokeRect(left - 0.5, top - 0.5, width + 1, height + 1);

    pen.beginPath();
    pen.rect(left, top, width, height);
    pen.clip();
    pen.fillStyle = hatching(pen);
    this.samples.forEach((sample, pixel) =>
      pen.fillRect(
        left + pixel,
        top,
        1,
        sample ? clamp(this.y(sample.heap) - top, 0, height) : height,
      ),
    );
    pen.drawImage(this.picture, left, top);
    this.drawCursor(pen, height);
    this.drawMarks(pen);
    if (this.pointed) this.ring(pen, "ink", this.boxOf(this.pointed));
    if (this.dragged?.to) {
      const { from, to } = this.dragged;
      this.ring(pen, "accent", [
        Math.min(from.x, to.x),
        Math.min(from.y, to.y),
        Math.abs(to.x - from.x),
        Math.abs(to.y - from.y),
      ]);
    }
  }

  /* An outline that shows on any colour, however small the box. */
  ring(pen, colour, [x, y, width, height]) {
    const wider = Math.max(0, 6 - width),
      taller = Math.max(0, 6 - height);
    for (const [ink, thickness] of [
      ["card", 4],
      [colour, 2],
    ]) {
      pen.strokeStyle = themeColour(ink);
      pen.lineWidth = thickness;
      pen.strokeRect(x - wider / 2, y - taller / 2, width + wider, height + taller);
    }
  }

  drawMarks(pen) {
    const taken = [];
    for (const mark of this.marks) this.ring(pen, "mark", this.boxOf(mark));
    for (const mark of this.marks) {
      const [x, y, width, height] = this.boxOf(mark),
        text = `${mark.role}: id ${mark.id}`;
      const floor = MARGIN.top + this.height,
        edge = MARGIN.left + this.width;
      if (y > floor || y + height < MARGIN.top || x > edge || x + width < MARGIN.left) continue;
      const room = pen.measureText(text).width + 10;
      const left = clamp(x - room - 18, MARGIN.left + 2, edge - room),
        step = y > MARGIN.top + this.height / 2 ? -2 : 2;
      let middle = clamp(y + height / 2, MARGIN.top + 10, floor - 10);
      while (taken.some((other) => Math.abs(other - middle) < 18)) middle += step;
      taken.push(middle);
      pen.lineWidth = 1;
      pen.stroke(
        new Path2D(`M${left + room} ${middle}L${Math.max(x, left + room)} ${y + height / 2}`),
      );
      paint(pen, "mark", left, middle - 8, room, 16);
      write(pen, text, left + 5, middle, "left", "card");
    }
  }

  /* The strip wraps the map's range of addresses into rows, to be read like text. */
  stripBoxes({ offset, size }) {
    const { low, rowBytes } = this.wrap;
    const pitch = this.strip.clientHeight / MOMENT_ROWS,
      boxes = [];
    const from = Math.max(0, (offset - low) / rowBytes),
      to = Math.min(MOMENT_ROWS, (offset + size - low) / rowBytes);
    for (let row = Math.floor(from); row < to; row++) {
      const start = Math.max(from - row, 0),
        end = Math.min(to - row, 1);
      boxes.push([
        MARGIN.left + start * this.width,
        row * pitch + 2,
        (end - start) * this.width,
        pitch - 4,
      ]);
    }
    return boxes;
  }

  drawStrip() {
    const { pen, height } = freshCanvas(this.strip);
    const { low, rowBytes } = this.wrap,
      heap = this.history.heap[this.history.sampleAt(this.moment)];
    pen.strokeStyle = themeColour("line");
    const rows = this.stripBoxes({ offset: low, size: Infinity });
    const labels = addressLabels(rows.map((_, row) => low + row * rowBytes));
    rows.forEach(([x, y, width, rowHeight], row) => {
      pen.strokeRect(x - 0.5, y - 0.5, width + 1, rowHeight + 1);
      write(pen, labels[row], MARGIN.left - 5, y + rowHeight / 2, "right");
    });
    pen.fillStyle = hatching(pen);
    for (const box of this.stripBoxes({ offset: heap, size: Infinity })) pen.fillRect(...box);

    const raster = new Raster(this.width, height);
    for (const shape of this.liveShapes)
      for (const [x, y, width, rowHeight] of this.stripBoxes(shape))
        raster.add(
          x - MARGIN.left,
          y,
          x - MARGIN.left + width - (!shape.fill && width > 5 ? 0.7 : 0),
          y + rowHeight,
          this.colourOf(shape.typical ?? shape.size),
          shape.fill,
        );
    pen.drawImage(raster.develop(), MARGIN.left, 0);

    const op = this.history.operations?.[this.moment - 1],
      touched = op?.kind === OP_FREE || op?.ending ? op.from : op;
    if (touched?.offset >= 0)
      for (const box of this.stripBoxes(touched)) this.ring(pen, "ink", box);
    for (const mark of this.marks.filter(
      ({ born, end }) => born < this.moment && this.moment <= end + 1,
    ))
      for (const box of this.stripBoxes(mark)) this.ring(pen, "mark", box);
  }

  describeSample(moment) {
    const at = this.history.sampleAt(moment),
      live = this.history.live[at],
      heap = this.history.heap[at];
    return `${grouped(live)} of ${counted(heap, "heap byte")} live${heap ? ` (${percent(live / heap)})` : ""}`;
  }

  describeMoment() {
    const { moment, history, map } = this,
      op = history.operations?.[moment - 1];
    const sampled = history.moments?.[history.sampleAt(moment)] ?? moment;
    refill(
      this.state,
      html("b", {}, moment ? `Operation ${grouped(moment)}` : "mm_init"),
      op && `, line ${op.line}: ${describeOperation(op)}`,
      op?.offset >= 0 && ` → ${address(op.offset)}`,
      moment === map.ops && map.fault?.ending && `, which ${map.fault.ending}`,
      moment === map.fault?.moment && html("b", { class: "bad" }, " (the failure)"),
      html("br"),
      html(
        "span",
        { class: "soft" },
        this.view.paired && `${this.name}: `,
        this.describeSample(moment),
        history.operations && `, in ${counted(this.liveShapes.length, "block")}`,
        sampled !== moment && `, as sampled at operation ${grouped(sampled)}`,
      ),
    );
  }
}
