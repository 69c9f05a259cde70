// Draws each figure from its values.

const drawers = {
  plot: drawPlot,
  bars: drawBars,
  raster: drawRaster,
  timeline: (figure, timeline) => new Timeline(figure, timeline),
};

function saveSvg(figure) {
  const titles = [figure.closest('section').querySelector('h2'), figure.querySelector('h3')];
  const words = titles.flatMap((title) => title.textContent.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []);
  const text = new XMLSerializer().serializeToString(figure.querySelector('svg'));
  const href = URL.createObjectURL(new Blob([text], {type: 'image/svg+xml'}));
  Object.assign(document.createElement('a'), {href, download: `${words.join('-').slice(0, 100)}.svg`}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

const charts = JSON.parse(document.getElementById('charts').textContent);
for (const figure of document.querySelectorAll('figure[data-chart]')) {
  const chart = charts[figure.dataset.chart];
  try {
    drawers[chart.kind](figure, chart);
    addButton(figure, 'save SVG', () => saveSvg(figure));
  } catch (error) {  // the others are still drawn
    figure.querySelector('figcaption').textContent = `This chart could not be drawn: ${error.message}`;
    reportError(error);
  }
}
for (const table of document.querySelectorAll('.scroll')) {
  if (table.scrollWidth > table.clientWidth) table.closest('figure').classList.add('wide');
}
