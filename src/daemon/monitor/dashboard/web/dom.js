// Helpers for all of the dashboard's pages: building elements, formatting values and fetching the daemon's data.
// Text only ever becomes text nodes and attributes, never markup.

// The latest answer to /data/site: the dashboard's settings, the daemon's clock, and notices.
export const site = {};

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (name === 'style') for (const each of Object.entries(value)) element.style.setProperty(...each);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? '' : value);
  }
  element.append(...children.flat(2).filter(child => child || child === 0));
  return element;
}

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export function query(parameters) {
  const text = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();
  return text && '?' + text;
}

export async function get(name, parameters = {}) {
  const response = await fetch(`data/${name}${query(parameters)}`).catch(() => {
    throw new Error('The scheduler does not answer.');
  });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error[0].toUpperCase() + body.error.slice(1) + '.');
  return body;
}

// The current page and its parameters. They are kept in the URL's fragment, so every view can be bookmarked.
export function route() {
  const [, page, parameters] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return {page, parameters: Object.fromEntries(new URLSearchParams(parameters))};
}

export const address = (page, parameters = {}) => `#/${page}${query(parameters)}`;

export function change(changes) {
  const {page, parameters} = route();
  location.replace(address(page, {...parameters, offset: '', ...changes}));
}

export const count = value => Number(value).toLocaleString('en', {maximumFractionDigits: 2});

export function duration(seconds) {
  if (seconds >= 8639999) return 'unlimited';
  const parts = [[86400, 'd'], [3600, 'h'], [60, 'm'], [1, 's']];
  const first = parts.findIndex(([size]) => seconds >= size);
  if (first < 0) return '0s';
  return parts.slice(first, first + 2)
    .map(([size, unit], index) => [Math.floor((index ? seconds % parts[first][0] : seconds) / size), unit])
    .filter(([amount]) => amount).map(each => each.join('')).join(' ');
}

export function size(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 5);
  return `${Number((bytes / 1024 ** power).toPrecision(3))}${['', 'K', 'M', 'G', 'T', 'P'][power]}`;
}

export const clock = (epoch, style = 'short') =>
  new Date(epoch * 1000).toLocaleTimeString([], {timeStyle: style, hourCycle: 'h23'});
export const day = epoch => new Date(epoch * 1000).toLocaleDateString([], {month: 'short', day: 'numeric'});

export function time(epoch) {
  const date = each => new Date(each * 1000).toDateString();
  return date(epoch) === date(site.now) ? clock(epoch, 'medium') : `${day(epoch)} ${clock(epoch)}`;
}

export function hostName(name) {
  let short = name;
  for (const trim of site.host_trims) {
    if (short.startsWith(trim)) short = short.slice(trim.length);
    if (short.endsWith(trim)) short = short.slice(0, -trim.length);
  }
  return short || name;
}

export const jobLink = id => html('a', {href: address('job', {id})}, id);
export const nodeLink = name => html('a', {href: address('node', {name}), title: name}, hostName(name));
export const badge = state => html('span', {class: `badge ${state}`}, state);
export const empty = text => html('div', {class: 'empty'}, text);
export const card = (title, ...children) => html('section', {class: 'card'}, title && html('h2', {}, title), children);

export function half(element) {
  element.classList.add('half');
  return element;
}

// A row of headline figures, each given as [label, value, remark].
export const figures = all => html('div', {class: 'figures'}, all.map(([label, value, remark]) =>
  html('div', {class: 'figure'}, html('span', {}, label), html('b', {}, value), html('small', {}, remark))));

export const facts = all => html('dl', {}, Object.entries(all).filter(([, value]) => value || value === 0)
  .map(([label, value]) => html('div', {}, html('dt', {}, label), html('dd', {}, value))));

// A drop-down list. Each option is a value, or [value, text to show].
export function select(label, options, chosen, onchange) {
  return html('select', {'aria-label': label, onchange: event => onchange(event.target.value)}, options.map(option => {
    const [value, words] = Array.isArray(option) ? option : [option, option];
    return html('option', {value, selected: String(value) === String(chosen)}, words);
  }));
}

export const choice = (name, options, usual = '') =>
  select(name, options, route().parameters[name] ?? usual, value => change({[name]: value}));

export function search(placeholder) {
  let timer;
  const oninput = event => {
    clearTimeout(timer);
    timer = setTimeout(() => event.target.isConnected && change({q: event.target.value}), 200);
  };
  return html('input', {type: 'search', placeholder, 'aria-label': 'Search', value: route().parameters.q, oninput});
}

export function zoom(words) {
  const spans = [600, 3600, 6 * 3600, 86400, 7 * 86400, 30 * 86400, 90 * 86400].filter(span => span < site.widest_zoom);
  return choice('span', [...spans, site.widest_zoom].map(span => [span, `${words} ${duration(span)}`]),
                Math.min(3600, site.widest_zoom));
}

export const span = parameters => Math.min(Math.max(Number(parameters.span) || 3600, 60), site.widest_zoom);
