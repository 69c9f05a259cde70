// Coloured cells, with a bar that says what the colours mean.

const levels = 64;

/** From dark to light all the way, so that it reads in grey and with any colour vision. */
const ramp = ['#1b1442', '#3b3f8f', '#2b7a9b', '#2fae8b', '#a3d35a', '#fbf0a0'];

function blend(from, to, share) {
  const channel = (at) => {
    const [low, high] = [from, to].map((colour) => parseInt(colour.slice(at, at + 2), 16));
    return Math.round(low + share * (high - low)).toString(16).padStart(2, '0');
  };
  return '#' + [1, 3, 5].map(channel).join('');
}

/** A share from 0 to 1 as a place on the ramp, or as a strength of the hue. */
function shade(share, hue) {
  const level = Math.round(share * (levels - 1)) / (levels - 1);
  if (hue) return blend('#ffffff', hue, 0.3 + 0.7 * level);
  const stop = Math.min(Math.floor(level * (ramp.length - 1)), ramp.length - 2);
  return blend(ramp[stop], ramp[stop + 1], level * (ramp.length - 1) - stop);
}

/** Returns the share of each value. */
function drawColourBar(svg, raster, left, top, bottom) {
  const axis = raster.value;
  let [low, high] = extent(raster.values.filter((value) => fits(axis, value)));
  if (low > high) low = high = 1;
  if (axis.log) low = Math.min(low, high / 8);  // or small differences would look large
  if (high - low <= 1e-12 * Math.abs(high)) high = low + (Math.abs(low) || 1);
  const scale = scaleOver(axis, low, high, bottom, top, 40);
  const mosaic = new Mosaic();
  const step = (bottom - top) / levels;
  for (const level of sequence(0, levels - 1)) {
    const colour = shade(level / (levels - 1), raster.parts.length > 0 && '#444444');
    mosaic.add(colour, left, bottom - (level + 1) * step, 12, step);
  }
  mosaic.draw(svg, {'shape-rendering': 'crispEdges'});
  for (const {value, text} of scale.ticks) write(svg, text, left + 17, scale.at(value));
  write(
      svg, scale.title, 0, 0, 'middle',
      {transform: `translate(${left + 80},${round((top + bottom) / 2)}) rotate(-90)`});
  return (value) => fits(axis, value) ? (bottom - scale.at(value)) / (bottom - top) : 0;
}

function drawRaster(figure, raster, chartWidth) {
  const {columns, values, x_step, y_step, parts, part_of} = raster;
  const rows = values.length / columns;
  const left = 70;
  const room = chartWidth - 175;
  const aspect = raster.square_cells ? columns * x_step / (rows * y_step) : room / 290;
  const width = Math.min(room, 290 * aspect);
  const svg = newChart();
  const used = new Set(part_of.filter((_, cell) => values[cell] !== null));
  const top = drawPartLegend(svg, parts.filter((_, i) => used.has(i)), left, chartWidth);
  const bottom = top + width / aspect;
  const shareOf = drawColourBar(svg, raster, left + width + 14, top, bottom);

  const colours =
      values.map((value, cell) => value === null ? null : shade(shareOf(value), parts[part_of[cell]]?.colour));
  const [cellWidth, cellHeight] = [width / columns, (bottom - top) / rows];
  const mosaic = new Mosaic();
  for (let cell = 0, end = 1; cell < values.length; cell = end++) {
    while (end % columns !== 0 && colours[end] === colours[cell]) ++end;
    const [x, y] = [left + cell % columns * cellWidth, top + Math.floor(cell / columns) * cellHeight];
    if (colours[cell]) mosaic.add(colours[cell], x, y, (end - cell) * cellWidth + 0.02, cellHeight + 0.02);
  }
  mosaic.draw(svg, {'shape-rendering': 'crispEdges'});
  add(svg, 'path', {d: boxPath(left, top, width, bottom - top), fill: 'none', stroke: ink});
  drawYAxis(svg, scaleOver(raster.y, -0.5, rows * y_step - 0.5, top, bottom, 32), left);
  setSize(
      svg, chartWidth,
      drawXAxis(svg, scaleOver(raster.x, -0.5, columns * x_step - 0.5, left, left + width, 44), bottom));

  const describe = (x, y) => {
    const [column, row] = [Math.floor((x - left) / cellWidth), Math.floor((y - top) / cellHeight)];
    const cell = row * columns + column;
    if (column < 0 || column >= columns || !Number.isFinite(values[cell])) return null;
    return [
      reading(raster.y, row * y_step), reading(raster.x, column * x_step), reading(raster.value, values[cell]),
      raster.notes[cell]
    ];
  };
  const centre = (row, column) => ({x: left + (column + 0.5) * cellWidth, y: top + (row + 0.5) * cellHeight});
  const stops = (row) => sequence(0, columns - 1)
                             .filter((column) => values[row * columns + column] !== null)
                             .map((column) => centre(row, column));
  makeReadable(svg, describe, () => sequence(0, rows - 1).map(stops));
  show(figure, svg);
}
