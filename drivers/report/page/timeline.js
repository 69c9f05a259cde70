// Each rank's time, on either of two clocks. It is drawn by columns of pixels, so a long trace makes no larger a
// drawing.

const clockNames = ['wall', 'processor'];
const mostRows = 128;

/** `edges` has, for each clock, the tick at which each piece starts, and that at which the last one ends. */
function decodeLane({name, start, pieces}) {
  const bytes = atob(pieces);
  let numbers = 0;
  for (let i = 0; i < bytes.length; ++i) numbers += bytes.charCodeAt(i) < 128 ? 1 : 0;
  let at = 0;
  const next = () => {
    for (let value = 0, weight = 1;; weight *= 128) {
      const byte = bytes.charCodeAt(at++);
      value += (byte & 127) * weight;
      if (byte < 128) return value;
    }
  };
  const labels = new Uint32Array(numbers / 3);
  const [wall, processor] = clockNames.map(() => new Float64Array(labels.length + 1));
  wall[0] = processor[0] = start;
  for (let i = 0; i < labels.length; ++i) {
    labels[i] = next();
    wall[i + 1] = wall[i] + next();
    processor[i + 1] = processor[i] + next();
  }
  return {name, labels, edges: [wall, processor]};
}

/** The last piece that starts no later than the tick, or -1. */
function pieceAt(edges, tick) {
  let [low, high] = [0, edges.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    edges[middle] <= tick ? low = middle + 1 : high = middle;
  }
  return low - 1;
}

/** A lane's moment on one clock, as it is on the other. */
function onOtherClock(lane, clock, tick) {
  const [own, other] = [lane.edges[clock], lane.edges[1 - clock]];
  const i = pieceAt(own, tick);
  if (i < 0 || i + 1 === own.length) return other[Math.max(i, 0)];
  return other[i] + (tick - own[i]) / (own[i + 1] - own[i]) * (other[i + 1] - other[i]);
}

class Timeline {
  clock = 0;
  /** By clock, until the view is moved, so that switching back and forth does not widen it. */
  views = [];

  constructor(figure, {tick_seconds: tick, parts, labels, lanes}) {
    Object.assign(this, {figure, tick, parts, labels, lanes: lanes.map(decodeLane)});
    this.part_of = Uint8Array.from(labels, (label) => label.part);
    this.stolen_of = Float32Array.from(labels, (label) => label.stolen);
    this.stolenPart = parts.findIndex((part) => part.name.startsWith('stolen'));
    this.lanesPerRow = Math.ceil(lanes.length / mostRows);
    this.rows = Math.ceil(lanes.length / this.lanesPerRow);
    this.pitch = Math.max(4, Math.min(40, Math.floor(420 / this.rows)));
    this.origin = extent(lanes.map((lane) => lane.start))[0];
    // Both clocks share the whole view, so that the switch shows what one saves.
    this.length =
        Math.max(1, extent(this.lanes.flatMap((lane) => lane.edges.map((edges) => edges.at(-1))))[1] - this.origin);

    [this.from, this.span] = [0, this.length];

    this.switches = clockNames.map((name, clock) => addButton(figure, `${name} time`, () => this.switchTo(clock)));
    addButton(figure, 'earlier', () => this.look(this.from - this.span / 2, this.span));
    addButton(figure, 'later', () => this.look(this.from + this.span / 2, this.span));
    addButton(figure, 'zoom in', () => this.look(this.from + this.span / 4, this.span / 2));
    addButton(figure, 'zoom out', () => this.look(this.from - this.span / 2, this.span * 2));
    addButton(figure, 'see all', () => this.look(0, this.length));
  }

  /** Draws all of it anew, with the same view. */
  fit(width) {
    [this.width, this.right] = [width, width - 24];
    this.nameRoom = Math.min(190, width / 6);
    this.left = Math.ceil(Math.min(widest(this.lanes.map((lane) => lane.name)), this.nameRoom)) + 14;
    this.svg = newChart();
    const used = new Set(this.part_of);
    if (this.stolen_of.some((share) => share > 0)) used.add(this.stolenPart);
    this.top = drawPartLegend(this.svg, this.parts.filter((_, i) => used.has(i)), this.left, this.width);
    this.bottom = this.top + this.rows * this.pitch;
    this.drawNames();
    this.view = add(this.svg, 'g');
    this.followDrags();
    makeReadable(
        this.svg, (x, y) => this.describe(x, y), () => sequence(0, this.rows - 1).map((row) => this.stopsOf(row)));
    show(this.figure, this.svg);
    this.draw();
  }

  /** What was in view stays in view. */
  switchTo(clock) {
    if (clock === this.clock) return;
    const views = this.views;
    views[this.clock] = [this.from, this.span];
    if (this.span === this.length) views[clock] = views[this.clock];
    if (!views[clock]) {
      const ends = [this.from, this.from + this.span].map((tick) => this.origin + tick);
      const inView = ({edges}) => edges[this.clock][0] <= ends[1] && edges[this.clock].at(-1) >= ends[0];
      const lanes = this.lanes.some(inView) ? this.lanes.filter(inView) : this.lanes;
      const [from, to] = extent(lanes.flatMap((lane) => ends.map((tick) => onOtherClock(lane, this.clock, tick))));
      views[clock] = to > from ? [from - this.origin, to - from] : [to - this.origin - this.span / 2, this.span];
    }
    this.clock = clock;
    this.look(...views[clock]);
    this.views = views;
  }

  /** In ticks after the origin. */
  look(from, span) {
    this.views = [];
    this.span = Math.min(Math.max(span, 10), this.length);
    this.from = Math.min(Math.max(from, 0), this.length - this.span);
    this.draw();
  }

  get ticksPerPixel() { return this.span / (this.right - this.left); }

  tickAt(x) { return this.from + (x - this.left) * this.ticksPerPixel; }

  lanesOf(row) { return this.lanes.slice(row * this.lanesPerRow, (row + 1) * this.lanesPerRow); }

  /** For each of some columns, the share of each part. */
  sharesOf(row, left, columns) {
    const {part_of, stolen_of, ticksPerPixel} = this;
    const kinds = this.parts.length;
    const shares = new Float64Array(columns * kinds);
    const start = this.origin + this.tickAt(left);
    const lanes = this.lanesOf(row);
    for (const lane of lanes) {
      const edges = lane.edges[this.clock];
      for (let i = Math.max(pieceAt(edges, start), 0); i < lane.labels.length; ++i) {
        const from = Math.max((edges[i] - start) / ticksPerPixel, 0);
        const to = Math.min((edges[i + 1] - start) / ticksPerPixel, columns);
        if (from >= columns) break;
        const stolen = this.clock === 0 ? stolen_of[lane.labels[i]] : 0;
        for (let column = Math.floor(from); column < to; ++column) {
          const covered = (Math.min(to, column + 1) - Math.max(from, column)) / lanes.length;
          shares[column * kinds + part_of[lane.labels[i]]] += covered * (1 - stolen);
          shares[column * kinds + this.stolenPart] += covered * stolen;
        }
      }
    }
    return shares;
  }

  drawNames() {
    for (let row = 0; row < this.rows; row += Math.ceil(14 / this.pitch)) {
      const {name} = this.lanesOf(row)[0];
      const fitting = widthOf(name) <= this.nameRoom ? name : name.split(' on ')[0];
      write(this.svg, shortened(fitting, this.nameRoom), this.left - 8, this.top + (row + 0.5) * this.pitch, 'end');
    }
  }

  /** Neighbouring columns in which a part has the same place make one box. */
  drawRow(mosaic, row) {
    const columns = this.right - this.left;
    const height = this.pitch - Math.ceil(this.pitch / 10);
    const shares = this.sharesOf(row, this.left, columns);
    const stacked = new Float64Array(columns);
    const floor = this.top + row * this.pitch + height;
    this.parts.forEach(({colour}, part) => {
      let box = {column: 0, low: 0, high: 0};
      for (let column = 0; column <= columns; ++column) {
        let [low, high] = [0, 0];
        if (column < columns) {
          low = Math.round(stacked[column] * height * 2) / 2;
          stacked[column] += shares[column * this.parts.length + part];
          high = Math.round(stacked[column] * height * 2) / 2;
        }
        if (low === box.low && high === box.high) continue;
        if (box.high > box.low) {
          mosaic.add(colour, this.left + box.column, floor - box.high, column - box.column, box.high - box.low);
        }
        box = {column, low, high};
      }
    });
  }

  draw() {
    hideTip();
    const axis = {label: `${clockNames[this.clock]} time`, unit: 's'};
    const x = scaleOver(axis, this.from * this.tick, (this.from + this.span) * this.tick, this.left, this.right, 100);
    const mosaic = new Mosaic();
    for (let row = 0; row < this.rows; ++row) this.drawRow(mosaic, row);
    this.view.replaceChildren();
    mosaic.draw(this.view, {'shape-rendering': 'crispEdges'});
    setSize(this.svg, this.width, drawXAxis(this.view, x, this.bottom + 2));
    this.switches.forEach((button, clock) => button.setAttribute('aria-pressed', clock === this.clock));
  }

  /** For the keys: the middle of each piece in view, or of several that are too short to tell apart. */
  stopsOf(row) {
    const edges = this.lanesOf(row)[0].edges[this.clock];
    const pixel = (tick) =>
        Math.min(Math.max(this.left + (tick - this.origin - this.from) / this.ticksPerPixel, this.left), this.right);
    const stops = [];
    for (let x = pixel(edges[0]); x < pixel(edges.at(-1));) {
      const next = edges[pieceAt(edges, this.origin + this.tickAt(x + 0.01)) + 1] ?? edges.at(-1);
      const end = Math.min(Math.max(pixel(next), x + 4), this.right);
      stops.push({x: (x + end) / 2, y: this.top + (row + 0.5) * this.pitch});
      x = end;
    }
    return stops;
  }

  describe(x, y) {
    if (x < this.left || x >= this.right || y < this.top || y >= this.bottom) return null;
    const row = Math.floor((y - this.top) / this.pitch);
    const lanes = this.lanesOf(row);
    const [lane] = lanes;
    const edges = lane.edges[this.clock];
    const i = pieceAt(edges, this.origin + this.tickAt(x));
    const heading = [
      lanes.length > 1 ? `${lane.name} to ${lanes.at(-1).name}` : lane.name,
      `at ${quantity(this.tickAt(x) * this.tick, 's', 3 + Math.ceil(Math.log10(1 + this.from / this.span)))}`,
    ];
    if (lanes.length === 1 && edges[i + 1] - edges[i] >= this.ticksPerPixel) {
      const {text, part, stolen} = this.labels[lane.labels[i]];
      const length = (own, clock) => `${quantity((own[i + 1] - own[i]) * this.tick, 's')} of ${clockNames[clock]} time`;
      return [
        ...heading, this.parts[part].name, text, ...lane.edges.map(length),
        stolen > 0 && `about ${quantity(stolen, '%', 2)} of the wall time was stolen`
      ];
    }
    const named = (share, part) => share >= 0.005 && `${this.parts[part].name}: ${quantity(share, '%', 2)}`;
    return [...heading, ...Array.from(this.sharesOf(row, Math.floor(x), 1), named)];
  }

  followDrags() {
    const {svg} = this;
    const place = (event) => Math.min(Math.max(pointerIn(svg, event).x, this.left), this.right);
    let drag = null;
    svg.addEventListener('dblclick', () => this.look(0, this.length));
    svg.addEventListener('pointerdown', (event) => {
      if (event.button !== 0 || drag) return;
      svg.setPointerCapture(event.pointerId);
      drag = {start: place(event), cover: add(svg, 'path', {fill: '#332288', 'fill-opacity': 0.2})};
    });
    svg.addEventListener('pointermove', (event) => {
      drag?.cover.setAttribute('d', boxPath(drag.start, this.top, place(event) - drag.start, this.bottom - this.top));
    });
    svg.addEventListener('pointerup', (event) => {
      const pixels = drag ? Math.abs(place(event) - drag.start) : 0;
      if (pixels > 3) this.look(this.tickAt(Math.min(drag.start, place(event))), pixels * this.ticksPerPixel);
    });
    for (const end of ['pointerup', 'pointercancel']) {
      svg.addEventListener(end, () => {
        drag?.cover.remove();
        drag = null;
      });
    }
  }
}
