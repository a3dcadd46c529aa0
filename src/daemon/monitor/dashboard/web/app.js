// The dashboard's entry point: shows the page that the URL's fragment names, and refreshes it at intervals.
// A page is an object with a `title` and an async `draw(parameters)` that returns its elements. It may also have
// `controls()`, `isForAdministrators`, and `under`, the menu entry to highlight for a page that has none of its own.
import {node, nodes, overview, timeline} from './cluster.js';
import {address, duration, get, html, route, select, site} from './dom.js';
import {history, job, queue} from './jobs.js';
import {alerts, fairshare, scheduler, settings, usage} from './policy.js';

const pages = new Map(Object.entries(
  {'': overview, nodes, timeline, queue, fairshare, usage, history, alerts, scheduler, settings, node, job}));
const byId = id => document.getElementById(id);
const setChildren = (id, children) => byId(id).replaceChildren(...children.filter(Boolean));
const notice = colour => words => html('p', {class: `notice ${colour}`}, words);
const prefersDark = matchMedia('(prefers-color-scheme: dark)');

let latestRefresh = 0;  // numbers the calls of show(), so that a slow answer cannot overwrite a newer one
let timer;
let shownPage;

function applyTheme() {
  document.documentElement.dataset.theme = localStorage.theme || (prefersDark.matches ? 'dark' : 'light');
}

const refreshInterval = () => Math.max(Number(localStorage.refresh) || 0, site.least_refresh ?? 10);

function showPreferences() {
  const intervals = [site.least_refresh, ...[10, 30, 60, 300].filter(seconds => seconds > site.least_refresh)];
  setChildren('preferences', [
    select('Refresh', intervals.map(seconds => [seconds, `Every ${duration(seconds)}`]), refreshInterval(), value => {
      localStorage.refresh = value;
      show();
    }),
    select('Theme', [['', 'Auto'], ['light', 'Light'], ['dark', 'Dark']], localStorage.theme, value => {
      localStorage.theme = value;
      applyTheme();
    }),
  ]);
}

// Draws the title, menu and controls. Controls are not redrawn while one has the focus, so typing is not disturbed.
function showFrame(name, page, parameters) {
  const title = typeof page.title === 'function' ? page.title(parameters) : page.title;
  byId('title').textContent = title;
  byId('host').textContent = site.host;
  document.title = `${title} · Lanai on ${site.host}`;
  setChildren('pages', [...pages].map(([key, each]) => !each.under && (site.is_open || !each.isForAdministrators) &&
    html('a', {href: address(key), 'aria-current': key === (page.under ?? name) && 'page'}, each.title,
         each === alerts && site.alerts > 0 && html('span', {class: 'badge red'}, site.alerts))));
  if (!byId('preferences').contains(document.activeElement)) showPreferences();
  if (shownPage !== name || !byId('controls').contains(document.activeElement))
    setChildren('controls', page.controls?.() ?? []);
  if (shownPage !== name) {
    setChildren('page', []);
    byId('pages').querySelector('[aria-current]')?.scrollIntoView({block: 'nearest', inline: 'center'});
  }
  shownPage = name;
}

// Replaces the page's content, keeping each wide table's horizontal scroll position.
function replacePage(content) {
  const tables = () => [...byId('page').querySelectorAll('.scroll')];
  const scrollOffsets = tables().map(each => each.scrollLeft);
  setChildren('page', content);
  tables().forEach((each, index) => each.scrollTo(scrollOffsets[index] ?? 0, 0));
}

async function show() {
  const thisRefresh = ++latestRefresh;
  const {page: name, parameters} = route();
  const page = pages.get(name) ?? overview;
  clearTimeout(timer);
  try {
    Object.assign(site, await get('site'));
    if (thisRefresh !== latestRefresh) return;
    showFrame(name, page, parameters);
    const content = await page.draw(parameters).catch(error => [notice('red')(error.message)]);
    if (thisRefresh !== latestRefresh) return;
    setChildren('notices', site.notices.map(notice('amber')));
    replacePage(content);
    byId('tip').hidden = true;
    document.body.dataset.shows = location.hash;
  } catch (error) {
    setChildren('notices', [notice('red')(`${error.message} What is shownPage here may be old.`)]);
  }
  if (thisRefresh === latestRefresh) timer = setTimeout(() => document.hidden || show(), 1000 * refreshInterval());
}

addEventListener('hashchange', show);
document.addEventListener('visibilitychange', () => document.hidden || show());
prefersDark.addEventListener('change', applyTheme);
applyTheme();
show();
