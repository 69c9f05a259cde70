// Numbers with their units, and the scales that place them.

const multiples = {
  s: [[1e-9, 'ns'], [1e-6, '\u00b5s'], [1e-3, 'ms'], [1, 's']],
  B: ['B', 'KiB', 'MiB', 'GiB', 'TiB'].map((name, power) => [1024 ** power, name]),
  '%': [[0.01, '%']],
};

/** The factor and the name in which a value reads best. */
function multipleFor(value, unit) {
  const choices = multiples[unit] ?? [[1, '']];
  const size = Math.abs(value) || 1;
  return choices.findLast(([factor]) => factor <= size * (1 + 1e-9)) ?? choices[0];
}

function digits(value, count) {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e7)) return Number(value.toPrecision(count)).toExponential();
  return String(size >= 10 ** count ? Math.round(value) : Number(value.toPrecision(count)));
}

function quantity(value, unit, count = 4) {
  const [factor, name] = multipleFor(value, unit);
  return `${digits(value / factor, count)} ${name}`.trim();
}

const reading = (axis, value) => `${axis.label}: ${quantity(value, axis.unit)}`;
const fits = (axis, value) => Number.isFinite(value) && (!axis.log || value > 0);

function extent(values) {
  return values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);
}

const sequence = (first, last) => Array.from({length: Math.max(last - first + 1, 0)}, (_, i) => first + i);

/** At most about `most` multiples of 1, 2 or 5 times a power of ten. */
function evenSteps(low, high, most, least = 0) {
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = Math.max(least, [1, 2, 5, 10].find((times) => times * power * most >= high - low) * power);
  const first = Math.ceil(low / step - 1e-9);
  const steps = sequence(0, Math.floor(high / step + 1e-9) - first).map((i) => (first + i) * step);
  return steps.length < 2 && step > least ? evenSteps(low, high, most + 1, least) : steps;
}

function logSteps(unit, low, high, most) {
  const base = unit === 'B' || unit === 'count' ? 2 : 10;
  const powers = sequence(Math.floor(Math.log(low) / Math.log(base)), Math.ceil(Math.log(high) / Math.log(base)));
  const every = (stride, times) => powers.filter((power) => power % stride === 0)
                                       .flatMap((power) => times.map((time) => time * base ** power))
                                       .filter((value) => value >= low && value <= high);
  const choices = [...(base === 10 ? [every(1, [1, 2, 5])] : []), ...[1, 2, 5, 10, 50, 500].map((n) => every(n, [1]))];
  const steps = choices.find((choice) => choice.length <= most);
  return steps.length >= 2 ? steps : evenSteps(low, high, most - 1);
}

/**
 * Puts `low` at the pixel `from` and `high` at `to`. Log ticks carry their units; other axes have them in the title.
 */
function scaleOver(axis, low, high, from, to, pixelsPerTick) {
  const [warp, unwarp] = axis.log ? [Math.log, Math.exp] : [Number, Number];
  const slope = (to - from) / (warp(high) - warp(low));
  const most = Math.max(3, Math.floor(Math.abs(to - from) / pixelsPerTick));
  const [factor, name] = multipleFor(Math.max(-low, high), axis.unit);
  const ticks = axis.log ?
      logSteps(axis.unit, low, high, most).map((value) => ({value, text: quantity(value, axis.unit, 6)})) :
      evenSteps(low / factor, high / factor, most, axis.unit === 'count' ? 1 : 0)
          .map((value) => ({value: value * factor, text: digits(value, 13)}));
  return {
    from,
    to,
    ticks,
    title: name && !axis.log ? `${axis.label} (${name})` : axis.label,
    at: (value) => from + slope * (warp(value) - warp(low)),
    back: (pixel) => unwarp(warp(low) + (pixel - from) / slope),
  };
}

/** One that holds the values, with some room round them. */
function scaleFor(axis, values, from, to, pixelsPerTick) {
  const usable = values.filter((value) => fits(axis, value));
  let [low, high] = usable.length > 0 ? extent(usable) : [1, 1];
  if (axis.log) {
    const room = high > 1.01 * low ? (high / low) ** 0.05 : 1.5;
    return scaleOver(axis, low / room, high * room, from, to, pixelsPerTick);
  }
  if (axis.from_zero) low = Math.min(low, 0);
  const room = high - low > 1e-9 * Math.abs(high) ? 0.05 * (high - low) : 0.5 * Math.abs(high) || 1;
  return scaleOver(axis, axis.from_zero && low === 0 ? 0 : low - room, high + room, from, to, pixelsPerTick);
}

/** Moves a scale's ticks to these values, if there are any. Those that come first are kept where they are too close. */
function tickAt(scale, values) {
  const ticks = [];
  for (const value of new Set(values)) {
    const text = digits(value, 7);
    const apart = (tick) =>
        Math.abs(scale.at(tick.value) - scale.at(value)) > 3.6 * (text.length + tick.text.length) + 6;
    if (ticks.every(apart)) ticks.push({value, text});
  }
  if (ticks.length > 0) scale.ticks = ticks.sort((a, b) => a.value - b.value);
}
