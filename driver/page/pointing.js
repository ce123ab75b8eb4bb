/* A panel that answers the pointer and the keyboard. */

/* Of the shapes within reach of a point, the nearest. Each distance is in units of that reach. */
function nearestShape(shapes, distanceTo) {
  let best = null,
    least = 1;
  for (const shape of shapes) {
    const distance = distanceTo(shape);
    if (distance < least) [best, least] = [shape, distance];
  }
  return best;
}

class InteractivePanel extends Panel {
  constructor(view, map, name) {
    super(view, map, name);
    const leave = () => this.point(null);
    this.timeline.onpointermove = (event) => this.hoverTimeline(event);
    this.timeline.onclick = (event) => {
      view.setMoment(this.x.invert(event.offsetX));
      this.hoverTimeline(event);
    };
    this.strip.onpointermove = this.strip.onclick = (event) => this.hoverStrip(event);
    this.timeline.onpointerleave = this.strip.onpointerleave = unlessTouch(leave);
    Object.assign(this.canvas, {
      tabIndex: 0,
      onpointerdown: (event) => this.beginDrag(event),
      onpointerup: (event) => this.endDrag(event),
      onpointermove: (event) => this.hoverMap(event),
      onpointercancel: () => (this.dragged = null),
      /* Again, because a tap moves the focus after it ends, and the map that loses it lets go. */
      onclick: (event) => this.hoverMap(event),
      onpointerleave: unlessTouch(leave),
      onkeydown: (event) => this.press(event),
      onblur: leave,
    });
  }

  /* The keyboard's block stays named while it is live and in sight; any other is let go. */
  draw() {
    const shape = this.pointed,
      [low, high] = this.view.space;
    this.pointed = null;
    super.draw();
    if (!shape || document.activeElement !== this.canvas || !isLive(shape, this.moment)) return;
    if (shape.offset <= high && shape.offset + shape.size > low) this.pointByKeyboard(shape);
  }

  pointByKeyboard(shape) {
    const box = this.canvas.getBoundingClientRect(),
      y = this.y(Math.max(shape.offset, this.view.space[0]));
    this.point(shape, box.left + this.x(this.moment), box.top + y);
  }

  /* Outlines a shape on the map and names it; with null, shows `otherwise` or nothing. */
  point(shape, x, y, otherwise) {
    if (shape || otherwise) tip.show(shape ? describeShape(shape) : otherwise, x, y);
    else tip.hide();
    if (shape === this.pointed) return;
    this.pointed = shape;
    this.drawMap();
  }

  /* Names what is at a point, preferring a marked block, then any block, then a reduced map's cell. */
  pointAt(event, moment, offset, timeReach, spaceReach) {
    const { history } = this;
    const distanceTo = (shape) =>
      Math.max(
        gapTo(moment, shape.born + 0.5, shape.end + 0.5) / timeReach,
        gapTo(offset, shape.offset, shape.offset + shape.size) / spaceReach,
      );
    const shape =
      nearestShape(this.marks, distanceTo) ??
      nearestShape(history.blocks, distanceTo) ??
      (history.moments ? nearestShape(history.shapes, distanceTo) : null);
    const inHeap =
      moment < this.map.ops + 0.5 && offset < history.heap[history.sampleAt(Math.round(moment))];
    this.point(
      shape,
      event.clientX,
      event.clientY,
      inHeap && `no payload at ${address(Math.floor(offset))}`,
    );
  }

  hoverMap(event) {
    const { offsetX: x, offsetY: y } = event;
    if (this.dragged) {
      this.dragged.to = { x, y };
      tip.hide();
      this.drawMap();
    } else if (
      gapTo(x, MARGIN.left, MARGIN.left + this.width) ||
      gapTo(y, MARGIN.top, MARGIN.top + this.height)
    ) {
      this.point(null);
    } else {
      const moment = this.x.invert(x),
        offset = this.y.invert(y);
      this.pointAt(
        event,
        moment,
        offset,
        this.x.invert(x + 2) - moment,
        this.y.invert(y - 2) - offset,
      );
    }
  }

  hoverStrip(event) {
    const { low, rowBytes } = this.wrap;
    const row = Math.floor((MOMENT_ROWS * event.offsetY) / this.strip.clientHeight);
    const along = (event.offsetX - MARGIN.left) / this.width;
    if (gapTo(along, 0, 1)) this.point(null);
    else
      this.pointAt(
        event,
        this.moment,
        low + (row + along) * rowBytes,
        0.1,
        (2 * rowBytes) / this.width,
      );
  }

  hoverTimeline(event) {
    const moment = clamp(Math.round(this.x.invert(event.offsetX)), 0, this.map.ops);
    tip.show(
      `Operation ${grouped(moment)}\n${this.describeSample(moment)}`,
      event.clientX,
      event.clientY,
    );
  }

  beginDrag(event) {
    if (event.button !== 0) return;
    this.dragged = { from: { x: event.offsetX, y: event.offsetY } };
    this.canvas.setPointerCapture(event.pointerId);
  }

  /* A drag zooms along each axis that it spans; a click chooses a moment. */
  endDrag(event) {
    if (!this.dragged) return;
    const { from } = this.dragged,
      { view } = this;
    this.dragged = null;
    const spanned = (scale, a, b) =>
      Math.abs(a - b) > 6 ? [a, b].map(scale.invert).sort((p, q) => p - q) : null;
    const time = spanned(this.x, from.x, event.offsetX),
      space = spanned(this.y, from.y, event.offsetY);
    if (time || space) {
      view.zoomTo(time ?? view.time, space ?? view.space);
    } else {
      view.setMoment(this.x.invert(from.x));
      this.hoverMap(event);
    }
  }

  /* Points at the next live block above or below the one pointed at. */
  walk(direction) {
    const start = this.pointed?.offset ?? this.view.space[direction > 0 ? 0 : 1] - direction;
    const next =
      nearestShape(this.liveShapes, ({ offset }) =>
        direction * (offset - start) > 0 ? Math.abs(offset - start) / Number.MAX_SAFE_INTEGER : 1,
      ) ?? this.pointed;
    if (!next) return;
    this.view.reveal(this.moment, next.offset);
    this.pointByKeyboard(next);
  }

  press(event) {
    const { view } = this;
    const action = {
      ArrowUp: () => this.walk(1),
      ArrowDown: () => this.walk(-1),
      ArrowLeft: () => view.step(-1),
      ArrowRight: () => view.step(1),
      "+": () => view.zoomBy(0.5),
      "=": () => view.zoomBy(0.5),
      "-": () => view.zoomBy(2),
      0: () => view.zoomBy(Infinity),
    }[event.key];
    if (!action) tip.hide(); // the key may scroll the map away
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
}
