// Draws the dashboard's graphs of values over time, in SVG. Times are seconds since 1970.
import {clock, count, day, empty, html, svg, time} from './dom.js';

export const legend = keys =>
  html('div', {class: 'legend'}, keys.map(([label, colour]) => html('span', {class: `key ${colour}`}, label)));

// Returns an element that calls `draw(width)` for its SVG content once its width is known, and whenever that changes.
export function fitted(height, draw) {
  const holder = html('div', {style: {height: `${height}px`}});
  const observer = new ResizeObserver(([{contentRect: {width}}]) => {
    if (holder.isConnected) holder.replaceChildren(svg('svg', {width, height, role: 'img'}, draw(width)));
    else if (holder.firstChild) observer.disconnect();
  });
  observer.observe(holder);
  return holder;
}

// Returns event handlers, to be used as attributes, that show `words(event)` in a tooltip beside the pointer.
export function tip(words) {
  const box = document.getElementById('tip');
  return {
    onpointermove(event) {
      box.textContent = words(event);
      box.hidden = false;
      box.style.left = `${Math.max(Math.min(event.clientX + 12, innerWidth - box.offsetWidth - 8), 0)}px`;
      box.style.top = `${Math.min(event.clientY + 16, innerHeight - box.offsetHeight - 4)}px`;
    },
    onpointerleave() {
      box.hidden = true;
    },
  };
}

// Returns a linear function that maps `low` to `first` and `high` to `last`.
export const scale = (low, high, first, last) => value => first + (last - first) * (value - low) / (high - low || 1);

export function timeAxis(start, end, x, top, bottom) {
  const steps = [10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, 86400, 172800, 604800];
  const least = (end - start) * 70 / (x(end) - x(start));
  const step = steps.find(each => each >= least) ?? Math.ceil(least / 604800) * 604800;
  const offset = new Date(start * 1000).getTimezoneOffset() * 60;
  const marks = [];
  for (let at = Math.ceil((start - offset) / step) * step + offset; x(at) < x(end) - 14; at += step) {
    const label = (at - offset) % 86400 === 0 ? day(at) : clock(at, step < 60 ? 'medium' : 'short');
    marks.push(svg('line', {class: 'grid', x1: x(at), x2: x(at), y1: top, y2: bottom}),
               svg('text', {x: x(at), y: bottom + 15, 'text-anchor': 'middle'}, label));
  }
  return marks;
}

// A round upper end for the y axis that divides into four round steps. `base` is 10, or 2 for sizes in bytes.
function axisTop(highest, base) {
  const unit = base ** Math.floor(Math.log(highest / 4) / Math.log(base));
  return 4 * unit * [1, 2, 3, 5, 10].find(factor => 4 * unit * factor >= highest);
}

// Splits a line into unbroken segments. It breaks at a null value, and at a gap of over three times the median gap.
function segments(times, values) {
  const gaps = times.slice(1).map((at, index) => at - times[index]).sort((one, other) => one - other);
  const longest = 3 * Math.max(gaps[Math.floor(gaps.length / 2)] ?? 0, 1);
  const all = [];
  times.forEach((at, index) => {
    if (values[index] === null) return;
    if (!index || values[index - 1] === null || at - times[index - 1] > longest) all.push([]);
    all.at(-1).push([at, values[index]]);
  });
  return all;
}

export const area = (label, colour, values) => ({label, colour, values, area: true});

// Each line has a label, a colour and one value for each of `times`. A line with `limit` is dashed, and one with `area`
// is filled. The y axis ends at `top` if that is given, and otherwise at a round number of at least `least`.
export function chart(times, allLines, {start, end, format = count, base = 10, least = 0, top}) {
  const lines = allLines.filter(line => line.values?.some(value => value !== null));
  if (!lines.length) return empty('No samples of this time');
  const highest = top ?? axisTop(Math.max(least, ...lines.flatMap(line => line.values)) || 1, base);
  const [height, left] = [190, 48];
  const draw = width => {
    const [x, y] = [scale(start, end, left, width - 2), scale(0, highest, height - 22, 8)];
    const levels = [0, 1, 2, 3, 4].map(step => highest * step / 4).map(value => [
      svg('line', {class: 'grid', x1: left, x2: width, y1: y(value), y2: y(value)}),
      svg('text', {x: left - 6, y: y(value) + 4, 'text-anchor': 'end'}, format(value))]);
    const paths = lines.flatMap(line => segments(times, line.values).map(points => {
      const d = 'M' + points.map(([at, value]) => `${x(at)} ${y(value)}`).join('L') + 'h.01';
      return [line.area && svg('path', {class: `area ${line.colour}`, d: `${d}V${y(0)}H${x(points[0][0])}Z`}),
              svg('path', {class: `line ${line.limit ? 'limit' : line.colour}`, d})];
    }));
    const cursor = svg('line', {class: 'cursor', y1: y(0), y2: y(highest), x1: -1, x2: -1});
    const pane = svg('rect', {x: left, width: width - left, height, fill: 'transparent', ...tip(event => {
      const distance = index => Math.abs(x(times[index]) - event.offsetX);
      const nearest = times.reduce((best, _, index) => distance(index) < distance(best) ? index : best, 0);
      for (const name of ['x1', 'x2']) cursor.setAttribute(name, x(times[nearest]));
      return [time(times[nearest]), ...lines.filter(line => line.values[nearest] !== null)
        .map(line => `${line.label}: ${format(line.values[nearest])}`)].join('\n');
    })});
    return [...timeAxis(start, end, x, y(highest), y(0)), ...levels.flat(), ...paths.flat(), cursor, pane];
  };
  return [legend(lines.map(line => [line.label, line.colour])), fitted(height, draw)];
}
