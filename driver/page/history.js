/*
 * A heap through time, unpacked from what driver/heap/ wrote. Moment m is when m operations have
 * returned. A block is {born, end, offset, size, id, line, endLine}, live while born < m <= end.
 */

class Digits {
  static ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  static VALUES = Array.from({ length: 128 }, (_, code) =>
    Digits.ALPHABET.indexOf(String.fromCharCode(code)),
  );

  constructor(text) {
    this.text = text;
    this.at = 0;
  }

  get more() {
    return this.at < this.text.length;
  }

  next() {
    for (let value = 0, weight = 1; ; weight *= 32) {
      const digit = Digits.VALUES[this.text.charCodeAt(this.at++)];
      value += (digit % 32) * weight;
      if (!(digit >= 32)) return value;
    }
  }
}

const signedStep = (code) => (code % 2 ? -(code + 1) / 2 : code / 2);
const isLive = (block, moment) => block.born < moment && moment <= block.end;

const [OP_ALLOC, OP_FREE, OP_REALLOC, SKIP_LINES, CODES] = [0, 1, 2, 3, 4];

/* Each operation is also the block that it returns, if it has a size. */
function unpackOperations(text, count) {
  const digits = new Digits(text);
  const ops = [];
  for (let line = 1, lastId = 0; ops.length < count;) {
    const code = digits.next(),
      kind = code % CODES,
      age = Math.floor(code / CODES);
    if (kind === SKIP_LINES) {
      line += signedStep(age);
      continue;
    }
    const from = age ? ops[ops.length - age] : null;
    const size = kind === OP_FREE ? 0 : digits.next();
    if (kind !== OP_FREE && !from) lastId += signedStep(digits.next());
    if (from) {
      from.end = ops.length;
      from.endLine = line;
      from.resized = kind === OP_REALLOC;
    }
    ops.push({
      kind,
      from,
      size,
      id: from ? from.id : lastId,
      line: line++,
      born: ops.length,
      end: count,
      endLine: 0,
      resized: false,
      offset: -1,
    });
  }
  return ops;
}

/* The reverse of pack_places in map.c. */
function placeOperations(ops, text, unit) {
  const GUESSES = 4,
    SIZE_SLOTS = 61;
  const digits = new Digits(text);
  const any = { placed: 0, vacated: 0 };
  const bySize = Array.from({ length: SIZE_SLOTS }, () => ({ ...any }));
  for (const op of ops) {
    if (op.from?.offset >= 0)
      any.vacated = bySize[op.from.size % SIZE_SLOTS].vacated = op.from.offset / unit;
    const code = op.size > 0 ? digits.next() - 1 : -1;
    if (code < 0) continue;
    const alike = bySize[op.size % SIZE_SLOTS];
    const guess = [any.placed, any.vacated, alike.placed, alike.vacated][code % GUESSES];
    op.offset = unit * (guess + signedStep(Math.floor(code / GUESSES)));
    any.placed = alike.placed = Math.ceil((op.offset + op.size) / unit);
  }
}

/* Every block, and every moment. */
class ExactHistory {
  constructor(map, trace) {
    this.operations = unpackOperations(trace.operations, map.ops);
    placeOperations(this.operations, map.places, map.unit);
    if (map.fault?.ending) {
      const last = this.operations.at(-1);
      last.ending = map.fault.ending;
      if (last.from) Object.assign(last.from, { end: map.ops, endLine: 0 });
    }
    this.blocks = this.operations.filter((op) => op.offset >= 0);
    this.live = new Float64Array(map.ops + 1);
    this.heap = new Float64Array(map.ops + 1);
    for (let digits = new Digits(map.growths), moment = 0; digits.more;) {
      moment += digits.next();
      this.heap[moment] = digits.next();
    }
    for (const block of this.blocks) {
      this.live[block.born + 1] += block.size;
      if (block.end < map.ops) this.live[block.end + 1] -= block.size;
    }
    for (let moment = 1; moment <= map.ops; moment++) {
      this.heap[moment] += this.heap[moment - 1];
      this.live[moment] += this.live[moment - 1];
    }
  }

  /* The index into `live` and `heap`. */
  sampleAt(moment) {
    return clamp(moment, 0, this.live.length - 1);
  }

  /* What the map draws, and what is live at one moment; both as blocks. */
  get shapes() {
    return this.blocks;
  }

  shapesAt(moment) {
    return this.blocks.filter((block) => isLive(block, moment));
  }
}

/* A grid of cells, each drawn as a block that is partly full, and the largest blocks. */
class ReducedHistory {
  constructor(map) {
    Object.assign(this, { moments: [], live: [], heap: [], blocks: [], shapes: [] });
    for (const digits = new Digits(map.moments); digits.more;)
      for (const series of [this.moments, this.live, this.heap]) series.push(digits.next());
    for (const digits = new Digits(map.blocks); digits.more;) {
      const [born, life, offset, size, id, line, endLine] = Array.from({ length: 7 }, () =>
        digits.next(),
      );
      this.blocks.push({ born, end: born + life, offset, size, id, line, endLine });
    }

    const FILL_LEVELS = 16;
    const open = [];
    for (let digits = new Digits(map.cells), index = 0; digits.more; index++) {
      index += digits.next();
      const cell = digits.next(),
        row = index % map.rows;
      const born = this.moments[Math.floor(index / map.rows) - 1] ?? 0;
      if (open[row]) open[row].end = born;
      open[row] = cell && {
        born,
        end: map.ops,
        offset: row * map.rowBytes,
        size: map.rowBytes,
        typical: 2 ** (Math.floor(cell / FILL_LEVELS) - 1),
        fill: ((cell % FILL_LEVELS) + 0.5) / FILL_LEVELS,
      };
      if (cell) this.shapes.push(open[row]);
    }
  }

  sampleAt(moment) {
    const index = this.moments.findIndex((each) => each >= moment);
    return index < 0 ? this.moments.length - 1 : index;
  }

  shapesAt(moment) {
    return this.shapes.filter((cell) => isLive(cell, moment));
  }
}

const unpackHistory = (map, trace) =>
  "places" in map ? new ExactHistory(map, trace) : new ReducedHistory(map);

function describeOperation(op) {
  if (op.kind === OP_FREE)
    return op.from ? `free id ${op.id} (${counted(op.from.size, "byte")})` : "free NULL";
  if (op.kind === OP_ALLOC) return `allocate id ${op.id}, ${counted(op.size, "byte")}`;
  return `realloc id ${op.id} from ${grouped(op.from?.size ?? 0)} to ${counted(op.size, "byte")}`;
}

function describeShape(shape) {
  if (shape.fill)
    return (
      `${shortBytes(shape.size)} from ${address(shape.offset)}\nabout ${Math.round(100 * shape.fill)}% full, ` +
      `of blocks around ${shortBytes(shape.typical)} to ${shortBytes(2 * shape.typical)}`
    );
  const fate =
    shape.resized === undefined ? "freed or resized" : shape.resized ? "resized" : "freed";
  return (
    `id ${shape.id}: ${counted(shape.size, "byte")}${shape.role ? ` (${shape.role})` : ""}\n` +
    `at ${address(shape.offset)}\nfrom line ${shape.line}, ` +
    (shape.endLine ? `${fate} on line ${shape.endLine}` : "still live where the map ends")
  );
}
