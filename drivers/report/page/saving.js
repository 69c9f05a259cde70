// Charts and tables as files.

function download(figure, extension, type, text) {
  const titles = [figure.closest('section').querySelector('h2'), figure.querySelector('h3')];
  const words = titles.flatMap((title) => title.textContent.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []);
  const href = URL.createObjectURL(new Blob([text], {type}));
  const name = `${words.join('-').slice(0, 100)}.${extension}`;
  Object.assign(document.createElement('a'), {href, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function wrapped(text, room) {
  const lines = [];
  for (const word of text.split(/\s+/).filter(Boolean)) {
    const fitting = lines.length > 0 && widthOf(`${lines.at(-1)} ${word}`) <= room;
    lines.push(fitting ? `${lines.pop()} ${word}` : shortened(word, room));
  }
  return lines;
}

/** With all that the page says of it, since a chart travels without its page. */
function saveSvg(figure) {
  const section = figure.closest('section');
  const texts = (parent, selector) => Array.from(parent.querySelectorAll(selector), (one) => one.textContent);
  const chart = figure.querySelector('svg').cloneNode(true);
  chart.querySelector('.cursor')?.remove();
  const [width, height] = ['width', 'height'].map((name) => Number(chart.getAttribute(name)));
  const svg = newChart();
  let y = 4;
  const paragraph = (text, room, look) => {
    for (const line of wrapped(text, room)) write(svg, line, 8, (y += 16) - 6, 'start', look);
  };
  paragraph(`${texts(section, 'h2')}: ${texts(figure, 'h3')}`, 0.9 * width - 16, {'font-weight': 'bold'});
  svg.append(chart);
  chart.setAttribute('y', y + 4);
  y += height + 4;
  for (const text
           of [...texts(figure, 'figcaption'), ...texts(section, '.cautions li'), ...texts(section, '.source')]) {
    paragraph(text, width - 16, {fill: '#5f6670'});
  }
  setSize(svg, width, y + 6);
  download(figure, 'svg', 'image/svg+xml', new XMLSerializer().serializeToString(svg));
}

/** What a spreadsheet would take for a formula gets an apostrophe. */
function csvCell(text) {
  const plain = /^[-+]?[\d.]+(e[-+]?\d+)?( ?%)?$/.test(text) || !/^[-+=@\t\r]/.test(text) ? text : `'${text}`;
  return /[",;\r\n]/.test(plain) ? `"${plain.replaceAll('"', '""')}"` : plain;
}

function saveCsv(figure) {
  const line = (row) => Array.from(row.cells, (cell) => csvCell(cell.textContent)).join(',') + '\r\n';
  download(figure, 'csv', 'text/csv', '\ufeff' + Array.from(figure.querySelectorAll('tr'), line).join(''));
}
