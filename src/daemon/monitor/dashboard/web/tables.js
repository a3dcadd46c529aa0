// Draws the dashboard's tables, with their paging buttons and CSV link. The daemon does the searching and paging.
import {change, count, duration, empty, get, html, query, site, time} from './dom.js';

// Kinds of column. A column's `show(cell, row)` returns the content of one cell.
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

export function csvLink(name, parameters, total) {
  const href = `data/${name}${query({...parameters, offset: '', format: 'csv'})}`;
  return html('a', {class: 'button', href},
              total > site.most_rows ? `CSV of the first ${count(site.most_rows)}` : 'CSV');
}

// The footer with "Previous" and "Next". `key` names the URL parameter that holds this table's offset.
export function pager({offset, total}, shown, atOnce, more, key = 'offset') {
  const pageButton = (label, to) =>
    html('button', {disabled: to <= -atOnce || to >= total, onclick: () => change({[key]: Math.max(to, 0)})}, label);
  return html('footer', {}, html('span', {}, `${count(offset + 1)} to ${count(offset + shown)} of ${count(total)}`),
              total > shown && [pageButton('Previous', offset - atOnce), pageButton('Next', offset + atOnce)], more);
}

// Fetches one page of the table at /data/`name` and draws it. `columns` may be a function of the rows.
export async function pagedTable(name, parameters, columns, emptyText, key) {
  const page = await get(name, parameters);
  if (!page.total) return empty(emptyText);
  const rows = page.rows.map(cells =>
    Object.fromEntries(page.columns.map((column, index) => [column, cells[index]])));
  return [table(rows, typeof columns === 'function' ? columns(rows) : columns),
          pager(page, rows.length, 50, csvLink(name, parameters, page.total), key)];
}
