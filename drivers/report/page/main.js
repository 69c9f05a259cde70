// Draws each figure from its values, and again whenever its width changes.

/** Each gives what draws the figure at a width. */
const drawers = {
  plot: (figure, plot) => (width) => drawPlot(figure, plot, width),
  bars: (figure, bars) => (width) => drawBars(figure, bars, width),
  raster: (figure, raster) => (width) => drawRaster(figure, raster, width),
  timeline(figure, values) {
    const timeline = new Timeline(figure, values);
    return (width) => timeline.fit(width);
  },
};

/** The other figures are still drawn. */
function guarded(figure, work) {
  try {
    work();
  } catch (error) {
    figure.querySelector('figcaption').textContent = `This chart could not be drawn: ${error.message}`;
    reportError(error);
  }
}

const charts = JSON.parse(document.getElementById('charts').textContent);
const drawn = [];
for (const figure of document.querySelectorAll('figure[data-chart]')) {
  const chart = charts[figure.dataset.chart];
  guarded(figure, () => {
    drawn.push({figure, draw: drawers[chart.kind](figure, chart), width: 0});
    addButton(figure, 'save SVG', () => saveSvg(figure));
  });
}
const tables = document.querySelectorAll('figure.table');
for (const figure of tables) addButton(figure, 'save CSV', () => saveCsv(figure));

/** A table that does not fit takes the page's width, and then breaks its lines, or else scrolls. */
function fitTable(figure) {
  const box = figure.querySelector('.scroll');
  figure.classList.remove('wide', 'tight');
  for (const remedy of ['wide', 'tight']) figure.classList.toggle(remedy, box.scrollWidth > box.clientWidth);
  if (box.scrollWidth > box.clientWidth) figure.classList.remove('tight');
  box.tabIndex = box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight ? 0 : -1;
}

function layOut() {
  tables.forEach(fitTable);
  for (const one of drawn) {
    const width = roomIn(one.figure);
    if (width === one.width) continue;
    hideTip();
    guarded(one.figure, () => one.draw(one.width = width));
  }
}

layOut();
layOut();  // a scroll bar may have come
addEventListener('resize', layOut);
