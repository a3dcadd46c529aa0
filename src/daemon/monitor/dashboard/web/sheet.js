// Tables, which the daemon searches and cuts into pages, and their export.
import {change, count, duration, empty, get, html, query, site, time} from './dom.js';

// How a column is shown. `show` is given the cell and its row.
export const text = label => ({label, show: value => value});
export const prose = label => ({...text(label), style: 'prose'});
export const number = (label, show = count) => ({label, show, style: 'number'});
export const length = label => number(label, duration);
export const moment = label => ({label, show: value => value && time(value)});

export function table(rows, columns) {
  const shown = Object.entries(columns).filter(([name]) => rows.some(row => row[name] !== ''));
  return html('div', {class: 'scroll'}, html('table', {},
    html('thead', {}, html('tr', {}, shown.map(([, column]) => html('th', {class: column.style}, column.label)))),
    html('tbody', {}, rows.map(row => html('tr', {}, shown.map(([name, column]) =>
      html('td', {class: column.style, 'data-label': column.label}, column.show(row[name], row))))))));
}

export function exporter(name, parameters, total) {
  const href = `data/${name}${query({...parameters, offset: '', format: 'csv'})}`;
  return html('a', {class: 'button', href},
              total > site.most_rows ? `CSV of the first ${count(site.most_rows)}` : 'CSV');
}

// `key` is the parameter of the page that has the offset.
export function pager({offset, total}, shown, atOnce, more, key = 'offset') {
  const turn = (label, to) =>
    html('button', {disabled: to <= -atOnce || to >= total, onclick: () => change({[key]: Math.max(to, 0)})}, label);
  return html('footer', {}, html('span', {}, `${count(offset + 1)} to ${count(offset + shown)} of ${count(total)}`),
              total > shown && [turn('Previous', offset - atOnce), turn('Next', offset + atOnce)], more);
}

export async function sheet(name, parameters, columns, nothing, key) {
  const page = await get(name, parameters);
  if (!page.total) return empty(nothing);
  const rows = page.rows.map(cells =>
    Object.fromEntries(page.columns.map((column, index) => [column, cells[index]])));
  return [table(rows, typeof columns === 'function' ? columns(rows) : columns),
          pager(page, rows.length, 50, exporter(name, parameters, page.total), key)];
}
