// What all charts are made of. Their look is in attributes, so a saved chart needs no style sheet. Text only ever
// becomes a text node.

const ink = '#222222';
const gridColour = '#e8eaed';
const typeface = 'Helvetica, Arial, sans-serif';
const fontSize = 12;

function add(parent, tag, attributes = {}) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, typeof value === 'number' ? round(value) : value);
  }
  parent?.append(element);
  return element;
}

const round = (pixels) => Math.round(pixels * 100) / 100;
const pathThrough = (points) => 'M' + points.map((point) => point.map(round)).join('L');
const boxPath = (x, y, width, height) => `M${round(x)},${round(y)}h${round(width)}v${round(height)}h${round(-width)}z`;

const ruler = document.createElement('canvas').getContext('2d');
ruler.font = `${fontSize}px ${typeface}`;
const widthOf = (text) => ruler.measureText(text).width;
const widest = (texts) => Math.max(0, extent(texts.map(widthOf))[1]);

function shortened(text, room) {
  if (widthOf(text) <= room) return text;
  const letters = [...text].slice(0, 200);
  while (letters.length > 0 && widthOf(letters.join('') + '\u2026') > room) letters.pop();
  return letters.join('') + '\u2026';
}

/** Centred on `y`. Characters that XML forbids would spoil the saved file. */
function write(parent, text, x, y, anchor = 'start', attributes = {}) {
  add(parent, 'text', {x, y: y + 0.35 * fontSize, 'text-anchor': anchor, ...attributes}).textContent =
      text.replace(/[\0-\x1f\ufffe\uffff]/g, ' ');
}

function newChart() {
  const svg = add(null, 'svg', {'font-family': typeface, 'font-size': fontSize, fill: ink, role: 'img'});
  add(svg, 'rect', {width: '100%', height: '100%', fill: 'white'});
  return svg;
}

function setSize(svg, width, height) {
  svg.setAttribute('viewBox', `0 0 ${round(width)} ${round(height)}`);
  svg.setAttribute('width', round(width));
  svg.setAttribute('height', round(height));
}

/** Each entry has a name, and a function that draws its key round a point. Returns where the legend ends below. */
function drawLegend(svg, entries, left, right) {
  let [x, y] = [left, 10];
  for (const entry of entries) {
    const name = shortened(entry.name, right - left - 24);
    if (x > left && x + 22 + widthOf(name) > right) [x, y] = [left, y + 17];
    entry.key(x + 9, y);
    write(svg, name, x + 22, y);
    x += widthOf(name) + 36;
  }
  return entries.length > 0 ? y + 16 : 8;
}

function drawPartLegend(svg, parts, left, right) {
  const entries = parts.filter((part) => part.name).map(({name, colour}) => {
    return {name, key: (x, y) => add(svg, 'path', {d: boxPath(x - 3, y - 6, 12, 12), fill: colour})};
  });
  return drawLegend(svg, entries, left, right);
}

/** Under `y`. Returns where it ends below. */
function drawXAxis(svg, scale, y) {
  const marks = scale.ticks.map(({value}) => `M${round(scale.at(value))},${round(y)}v4`);
  add(svg, 'path', {d: pathThrough([[scale.from, y], [scale.to, y]]) + marks.join(''), stroke: ink, fill: 'none'});
  for (const {value, text} of scale.ticks) write(svg, text, scale.at(value), y + 14, 'middle');
  write(
      svg, shortened(scale.title, Math.abs(scale.to - scale.from) + 60), (scale.from + scale.to) / 2, y + 33, 'middle');
  return y + 44;
}

function drawYAxis(svg, scale, x) {
  const marks = scale.ticks.map(({value}) => `M${round(x)},${round(scale.at(value))}h-4`);
  add(svg, 'path', {d: pathThrough([[x, scale.from], [x, scale.to]]) + marks.join(''), stroke: ink, fill: 'none'});
  for (const {value, text} of scale.ticks) write(svg, text, x - 7, scale.at(value), 'end');
  const place = `translate(${round(x - 60)},${round((scale.from + scale.to) / 2)}) rotate(-90)`;
  write(svg, scale.title, 0, 0, 'middle', {transform: place});
}

function drawGrid(svg, x, y) {
  const upright = x.ticks.map(({value}) => pathThrough([[x.at(value), y.from], [x.at(value), y.to]]));
  const level = y.ticks.map(({value}) => pathThrough([[x.from, y.at(value)], [x.to, y.at(value)]]));
  add(svg, 'path', {d: [...upright, ...level].join(''), stroke: gridColour, fill: 'none'});
}

/** Gathers boxes into one path for each colour, since a browser is slow with many elements. */
class Mosaic {
  paths = new Map();

  add(colour, x, y, width, height) {
    if (!this.paths.has(colour)) this.paths.set(colour, []);
    this.paths.get(colour).push(boxPath(x, y, width, height));
  }

  draw(svg, attributes = {}) {
    for (const [fill, boxes] of this.paths) add(svg, 'path', {d: boxes.join(''), fill, ...attributes});
  }
}

function addButton(figure, text, action) {
  const button = Object.assign(document.createElement('button'), {type: 'button', textContent: text});
  button.addEventListener('click', action);
  figure.querySelector('header').append(button);
  return button;
}

/** The pixels that a figure has for its chart. A chart is drawn at that size, so its text is never scaled. */
const roomIn = (figure) => Math.max(Math.floor(figure.querySelector('header').clientWidth), 260);

/** Replaces the figure's chart. */
function show(figure, svg) {
  svg.setAttribute('aria-label', `${figure.querySelector('h3').textContent}; the arrow keys read its values`);
  figure.querySelector('svg')?.remove();
  figure.querySelector('header').after(svg);
}
