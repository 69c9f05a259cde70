// Points and lines, in panels that share their x axis.

const outlines = [
  'm-3.4,0a3.4,3.4 0 1 0 6.8,0a3.4,3.4 0 1 0 -6.8,0',
  'm-3,-3h6v6h-6z',
  'm0,-4.4l4.4,4.4l-4.4,4.4l-4.4,-4.4z',
  'm0,-4.2l4,7h-8z',
  'm0,4.2l4,-7h-8z',
  'm-1.4,-4h2.8v2.6h2.6v2.8h-2.6v2.6h-2.8v-2.6h-2.6v-2.8h2.6z',
];

/** Runs of neighbouring points that have all of these coordinates. */
function runsOf(points, ...keys) {
  const runs = [[]];
  for (const point of points) keys.every((key) => point[key] !== null) ? runs.at(-1).push(point) : runs.push([]);
  return runs.filter((run) => run.length > 0);
}

function drawMarkers(svg, series, points, look) {
  const ranges = runsOf(points, 'x', 'low', 'high').flat().map(({x, low, high}) => pathThrough([[x, low], [x, high]]));
  if (ranges.length > 0) add(svg, 'path', {d: ranges.join(''), stroke: series.colour, fill: 'none'});
  const outline = outlines[series.shape % outlines.length];
  add(svg, 'path',
      {d: runsOf(points, 'x', 'y').flat().map(({x, y}) => pathThrough([[x, y]]) + outline).join(''), ...look});
}

function drawLine(svg, series, points, look) {
  const d = runsOf(points, 'x', 'y').map((run) => pathThrough(run.map(({x, y}) => [x, y]))).join('');
  add(svg, 'path', {d, stroke: series.colour, fill: 'none', 'stroke-width': 1.6, 'stroke-linejoin': 'round', ...look});
}

/** Each takes points in pixels, and the height of zero. */
const painters = {
  dots: (svg, series, points) => drawMarkers(svg, series, points, {fill: series.colour}),
  rings: (svg, series, points) =>
      drawMarkers(svg, series, points, {fill: 'none', stroke: series.colour, 'stroke-width': 1.4}),
  line: (svg, series, points) => drawLine(svg, series, points, {}),
  dashes: (svg, series, points) => drawLine(svg, series, points, {'stroke-dasharray': '6 3'}),
  guide: (svg, series, points) => drawLine(svg, series, points, {'stroke-dasharray': '2 3', 'stroke-width': 1.2}),
  band(svg, series, points) {
    const outline = (run) => [...run.map(({x, low}) => [x, low]), ...run.map(({x, high}) => [x, high]).reverse()];
    const d = runsOf(points, 'x', 'low', 'high').map((run) => pathThrough(outline(run)) + 'z').join('');
    add(svg, 'path', {d, fill: series.colour, 'fill-opacity': 0.16});
  },
  bars(svg, series, points, zero) {
    const width = points.length > 1 ? 0.75 * (points.at(-1).x - points[0].x) / (points.length - 1) : 8;
    const d = runsOf(points, 'x', 'y').flat().map(({x, y}) => boxPath(x - width / 2, zero, width, y - zero)).join('');
    add(svg, 'path', {d, fill: series.colour});
  },
};

const hasMarkers = (series) => series.mark === 'dots' || series.mark === 'rings';

function drawSeriesLegend(svg, all, left, right) {
  const entries = all.filter((series) => series.name).map((series) => {
    const sample = (x, y) => hasMarkers(series) ? [{x, y, low: null, high: null}] :
                                                  [x - 9, x + 9].map((end) => ({x: end, y, low: y - 5, high: y + 5}));
    return {name: series.name, key: (x, y) => painters[series.mark](svg, series, sample(x, y), y)};
  });
  return drawLegend(svg, entries, left, right);
}

/** Returns what the pointer may meet. */
function drawPanel(svg, plot, panel, x, top, bottom, aboutZero) {
  const values = panel.series.flatMap((series) => [series.y, series.low, series.high].flat());
  const around = aboutZero ? values.flatMap((value) => [value, -value]) : values;
  const y = scaleFor(panel.y, around, bottom, top, aboutZero ? 18 : 32);
  const upright = (value) => pathThrough([[x.at(value), top], [x.at(value), bottom]]);
  drawGrid(svg, x, y);
  add(svg, 'path', {d: plot.rules.map(upright).join(''), stroke: '#8a8a8a', 'stroke-dasharray': '4 3'});
  if (aboutZero) add(svg, 'path', {d: pathThrough([[x.from, y.at(0)], [x.to, y.at(0)]]), stroke: '#8a8a8a'});
  drawYAxis(svg, y, x.from);

  return panel.series.flatMap((series) => {
    const height = (value) => fits(panel.y, value) ? y.at(value) : null;
    const points = series.x.map((value, i) => ({
                                  x: fits(plot.x, value) ? x.at(value) : null,
                                  y: height(series.y[i]),
                                  low: height(series.low[i]),
                                  high: height(series.high[i]),
                                  panel,
                                  series,
                                  i,
                                }));
    painters[series.mark](svg, series, points, y.at(0));
    return runsOf(points, 'x', 'y').flat().filter((point) => !isBeforeJump(point));
  });
}

function describePoint(plot, {panel, series, i}) {
  const ends = [series.low[i], series.high[i]].filter(Number.isFinite).sort((a, b) => a - b);
  const range = ends[0] < ends[1] && `from ${ends.map((end) => quantity(end, panel.y.unit)).join(' to ')}`;
  return [series.name, reading(plot.x, series.x[i]), reading(panel.y, series.y[i]), range, series.notes[i]];
}

/** Where a line jumps, the value is that after the jump. */
function isBeforeJump({series, i}) {
  return series.x[i + 1] === null && Math.abs(series.x[i + 2] - series.x[i]) <= 1e-9 * Math.abs(series.x[i]);
}

function drawPlot(figure, plot, chartWidth) {
  const [left, right] = [70, chartWidth - 18];
  for (const panel of plot.panels) {
    panel.series = panel.series.filter(({y, low}) => [y, low].flat().some((value) => fits(panel.y, value)));
  }
  const all = plot.panels.flatMap((panel) => panel.series);
  const svg = newChart();
  const x = scaleFor(plot.x, all.flatMap((series) => series.x), left, right, 52);
  if (plot.x.log && plot.x.unit === 'count') {
    const marked = (mark) => all.filter((series) => series.mark === mark).flatMap((series) => series.x);
    tickAt(x, [...marked('dots'), ...marked('rings')].filter((value) => fits(plot.x, value)));
  }
  let bottom = drawSeriesLegend(svg, all, left, right) - 14;
  const points = plot.panels.flatMap((panel, index) => {
    const top = bottom + 14;
    bottom = top + (index > 0 ? 80 : plot.panels.length > 1 ? 210 : 270);
    return drawPanel(svg, plot, panel, x, top, bottom, index > 0);
  });
  setSize(svg, chartWidth, drawXAxis(svg, x, bottom));
  const describe = (atX, atY, reach) => {
    const distance = (point) => Math.hypot(point.x - atX, point.y - atY) - (hasMarkers(point.series) ? 5 : 0);
    const near = points.filter((point) => distance(point) < reach).reverse().sort((a, b) => distance(a) - distance(b));
    return near[0] && describePoint(plot, near[0]);
  };
  const stops = (series) => points.filter((point) => point.series === series)
                                .map((point) => ({...point, lines: () => describePoint(plot, point)}));
  makeReadable(
      svg, describe, () => [...all.filter(hasMarkers), ...all.filter((series) => !hasMarkers(series))].map(stops));
  show(figure, svg);
}
