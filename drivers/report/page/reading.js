// Reading a chart's values by mouse, by touch and by keyboard.

const tip = document.getElementById('tip');
let scrollAtTip = 0;

function hideTip() {
  tip.hidden = true;
  document.querySelector('.cursor')?.remove();
}

function pointerIn(svg, event) {
  return new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
}

/** Beside a place in the chart. It moves with the page, so scrolling cannot part them. */
function showTip(svg, place, lines) {
  hideTip();
  scrollAtTip = scrollY;
  tip.textContent = (lines ?? []).filter(Boolean).join('\n');
  tip.hidden = tip.textContent === '';
  const {x, y} = new DOMPoint(place.x, place.y).matrixTransform(svg.getScreenCTM());
  const beside = (at, size, room) => Math.max(0, at + 14 + size > room ? at - 14 - size : at + 14);
  tip.style.left = '0';  // so that it has its natural width
  tip.style.left = `${scrollX + beside(x, tip.offsetWidth, document.documentElement.clientWidth)}px`;
  tip.style.top = `${scrollY + beside(y, tip.offsetHeight, innerHeight)}px`;
}

/**
 * `describe(x, y, reach)` gives the lines for a place, if any. `rows()` gives the places that the keys step through:
 * left and right within a row, up and down between rows. A place may bring its own `lines()`.
 */
function makeReadable(svg, describe, rows) {
  const point = (event) => {
    const place = pointerIn(svg, event);
    showTip(svg, place, describe(place.x, place.y, event.pointerType === 'touch' ? 30 : 14));
  };
  svg.addEventListener('pointermove', point);
  svg.addEventListener('pointerdown', point);
  svg.addEventListener('pointerleave', (event) => event.pointerType === 'touch' || hideTip());

  let at = null;
  svg.setAttribute('tabindex', 0);
  svg.addEventListener('blur', () => svg.querySelector('.cursor') && hideTip());
  svg.addEventListener('keydown', (event) => {
    const moves =
        {ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0], Home: [0, -1e9], End: [0, 1e9]};
    const all = event.key in moves ? rows().filter((row) => row.length > 0) : [];
    if (all.length === 0) return;
    event.preventDefault();
    const within = (index, list) => Math.min(Math.max(index, 0), list.length - 1);
    const [down, along] = moves[event.key];
    const row = at ? within(at.row + down, all) : 0;
    const distances = all[row].map(({x}) => Math.abs(x - at?.x));
    const column = !at ? 0 : down ? distances.indexOf(extent(distances)[0]) : at.column;
    at = {row, column: within(column + (at || Math.abs(along) > 1 ? along : 0), all[row])};
    const place = all[row][at.column];
    at.x = place.x;
    showTip(svg, place, place.lines?.() ?? describe(place.x, place.y, 1));
    add(svg, 'circle', {class: 'cursor', cx: place.x, cy: place.y, r: 7});
  });
}

addEventListener('keydown', (event) => event.key === 'Escape' && hideTip());
addEventListener('pointerdown', (event) => event.target.closest?.('svg') || hideTip());
addEventListener('scroll', () => scrollY === scrollAtTip || document.querySelector('.cursor') || hideTip());
