// Lying bars, each a stack of parts.

const sum = (values) => values.reduce((total, value) => total + value, 0);

function drawBars(figure, {x: axis, parts, bars}, chartWidth) {
  const pitch = bars.length > 10 ? 18 : 28;
  const [labelRoom, remarkRoom] = [Math.min(200, 0.3 * chartWidth), 0.4 * chartWidth];
  const left = Math.min(widest(bars.map((bar) => bar.label)), labelRoom) + 14;
  const right = chartWidth - Math.min(widest(bars.map((bar) => bar.remark)), remarkRoom) - 14;
  const svg = newChart();
  const top = drawPartLegend(svg, parts.filter((_, i) => bars.some((bar) => bar.values[i] > 0)), 4, chartWidth);
  const bottom = top + pitch * bars.length + 2;
  const x = scaleOver(axis, 0, extent(bars.map((bar) => sum(bar.values)))[1] || 1, left, right, 50);
  drawGrid(svg, x, {from: top, to: bottom, ticks: []});
  const mosaic = new Mosaic();
  bars.forEach(({label, values, remark}, row) => {
    const middle = top + pitch * (row + 0.5);
    let end = 0;
    values.forEach((value, i) => {
      if (value > 0) mosaic.add(parts[i].colour, x.at(end), middle - 0.36 * pitch, x.at(value) - left, 0.72 * pitch);
      end += value;
    });
    write(svg, shortened(label, labelRoom), left - 8, middle, 'end');
    write(svg, shortened(remark, chartWidth - x.at(end) - 7), x.at(end) + 6, middle);
  });
  mosaic.draw(svg);
  setSize(svg, chartWidth, drawXAxis(svg, x, bottom));
  const describe = (_, y) => {
    const bar = bars[Math.floor((y - top) / pitch)];
    const named = (value, i) => value > 0 && parts[i].name && `${parts[i].name}: ${quantity(value, axis.unit)}`;
    return bar && [`${bar.label}: ${quantity(sum(bar.values), axis.unit)}`, ...bar.values.map(named), bar.remark];
  };
  makeReadable(svg, describe, () => bars.map((_, row) => [{x: left, y: top + pitch * (row + 0.5)}]));
  show(figure, svg);
}
