/* Drawing on a canvas: colours, scales, and rectangles far smaller than a pixel. */

const theme = getComputedStyle(document.documentElement);
const themeColour = (name) => theme.getPropertyValue(`--${name}`).trim();

/* Maps a size to [r, g, b], along the ramp by its logarithm. */
function sizeColours(smallest, largest) {
  const STEPS = 64;
  const stops = themeColour("ramp")
    .split(/,\s*/)
    .map((hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)));
  const shades = Array.from({ length: STEPS + 1 }, (_, step) => {
    const at = (step / STEPS) * (stops.length - 1),
      low = Math.floor(at);
    return stops[low].map(
      (channel, i) => channel + (at - low) * (stops[Math.ceil(at)][i] - channel),
    );
  });
  const span = Math.log(largest / smallest) || 1;
  return (size) => shades[clamp(Math.round((STEPS * Math.log(size / smallest)) / span), 0, STEPS)];
}

function linearScale([from, to], start, end) {
  const slope = (end - start) / (to - from);
  const scale = (value) => start + (value - from) * slope;
  scale.invert = (pixel) => from + (pixel - start) / slope;
  return scale;
}

/* At most `count` + 1 whole, round values within the range. Byte counts are round in binary. */
function ticks([from, to], count, binary = false) {
  const least = Math.max(1, (to - from) / Math.max(1, count)),
    decade = 10 ** Math.floor(Math.log10(least));
  const step = binary
    ? 2 ** Math.ceil(Math.log2(least))
    : decade * [1, 2, 5, 10].find((m) => m * decade >= least);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, i) => (first + i) * step);
}

/* Clears a canvas, sized to its box and the screen's density. Drawing is in CSS pixels. */
function freshCanvas(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  pen.imageSmoothingEnabled = false;
  return { pen, width, height };
}

function write(pen, text, x, y, align, colour = "soft") {
  pen.fillStyle = themeColour(colour);
  pen.textAlign = align;
  pen.fillText(text, x, y, align === "right" ? x : undefined); // squeezed, never cut off
}

function paint(pen, colour, x, y, width, height) {
  pen.fillStyle = themeColour(colour);
  pen.fillRect(x, y, width, height);
}

/* The fill for addresses past the break. */
function hatching(pen) {
  const tile = html("canvas", { width: 6, height: 6 }),
    tilePen = tile.getContext("2d");
  paint(tilePen, "beyond", 0, 0, 6, 6);
  for (let i = 0; i < 6; i++) paint(tilePen, "hatch", i, 5 - i, 1, 1);
  return pen.createPattern(tile, "repeat");
}

/*
 * Gives each pixel the mean colour of what covers it, and as much opacity as is covered, so that
 * thousands of tiny blocks and holes show as a tint. A rectangle costs the same at any size: only
 * its corners are recorded, and running sums fill it in.
 */
class Raster {
  constructor(width, height) {
    Object.assign(this, { width, height, stride: 4 * (width + 2) });
    this.sums = new Float64Array(this.stride * (height + 2));
  }

  add(left, top, right, bottom, colour, opacity = 1) {
    const x0 = Math.max(left, 0),
      x1 = Math.min(right, this.width);
    const y0 = Math.max(top, 0),
      y1 = Math.min(bottom, this.height);
    if (x0 >= x1 || y0 >= y1) return;
    this.corner(x0, y0, colour, opacity);
    this.corner(x1, y0, colour, -opacity);
    this.corner(x0, y1, colour, -opacity);
    this.corner(x1, y1, colour, opacity);
  }

  corner(x, y, colour, weight) {
    const column = Math.floor(x),
      row = Math.floor(y),
      across = x - column,
      down = y - row;
    for (let i = 0; i < 4; i++) {
      const share = weight * (i & 1 ? across : 1 - across) * (i & 2 ? down : 1 - down);
      const at = (row + (i >> 1)) * this.stride + 4 * (column + (i & 1));
      for (let channel = 0; channel < 3; channel++)
        this.sums[at + channel] += share * colour[channel];
      this.sums[at + 3] += share;
    }
  }

  /* The picture, as a canvas. */
  develop() {
    const { width, height, stride, sums } = this;
    const image = new ImageData(width, height);
    for (let row = 0; row < height; row++) {
      const start = row * stride,
        end = start + 4 * width;
      for (let at = start + 4; at < end; at++) sums[at] += sums[at - 4];
      if (row > 0) for (let at = start; at < end; at++) sums[at] += sums[at - stride];
      for (let at = start, out = 4 * row * width; at < end; at += 4, out += 4) {
        const cover = sums[at + 3];
        if (cover < 1e-6) continue;
        for (let channel = 0; channel < 3; channel++)
          image.data[out + channel] = sums[at + channel] / cover;
        image.data[out + 3] = 24 + 231 * cover; // the least trace of a block stays visible
      }
    }
    const canvas = html("canvas", { width, height });
    canvas.getContext("2d").putImageData(image, 0, 0);
    return canvas;
  }
}
