// Shows the page that the address names, and keeps it fresh.
import {node, nodes, overview, timeline} from './cluster.js';
import {address, duration, get, html, place, select, site} from './dom.js';
import {history, job, queue} from './jobs.js';
import {alerts, fairshare, scheduler, settings, usage} from './policy.js';

const pages = new Map(Object.entries(
  {'': overview, nodes, timeline, queue, fairshare, usage, history, alerts, scheduler, settings, node, job}));
const part = id => document.getElementById(id);
const put = (id, children) => part(id).replaceChildren(...children.filter(Boolean));
const notice = colour => words => html('p', {class: `notice ${colour}`}, words);
const darkness = matchMedia('(prefers-color-scheme: dark)');

let turn = 0;
let timer;
let shown;

function applyTheme() {
  document.documentElement.dataset.theme = localStorage.theme || (darkness.matches ? 'dark' : 'light');
}

const refreshInterval = () => Math.max(Number(localStorage.refresh) || 0, site.least_refresh ?? 10);

function showPreferences() {
  const intervals = [site.least_refresh, ...[10, 30, 60, 300].filter(seconds => seconds > site.least_refresh)];
  put('preferences', [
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

// The controls stay while one is in use, so that typing is not disturbed.
function showFrame(name, page, parameters) {
  const title = typeof page.title === 'function' ? page.title(parameters) : page.title;
  part('title').textContent = title;
  part('host').textContent = site.host;
  document.title = `${title} · Lanai on ${site.host}`;
  put('pages', [...pages].map(([key, each]) => !each.under && (site.is_open || !each.isForAdministrators) &&
    html('a', {href: address(key), 'aria-current': key === (page.under ?? name) && 'page'}, each.title,
         each === alerts && site.alerts > 0 && html('span', {class: 'badge red'}, site.alerts))));
  if (!part('preferences').contains(document.activeElement)) showPreferences();
  if (shown !== name || !part('controls').contains(document.activeElement)) put('controls', page.controls?.() ?? []);
  if (shown !== name) {
    put('page', []);
    part('pages').querySelector('[aria-current]')?.scrollIntoView({block: 'nearest', inline: 'center'});
  }
  shown = name;
}

// A wide table stays scrolled to where it was.
function replacePage(content) {
  const tables = () => [...part('page').querySelectorAll('.scroll')];
  const places = tables().map(each => each.scrollLeft);
  put('page', content);
  tables().forEach((each, index) => each.scrollTo(places[index] ?? 0, 0));
}

async function show() {
  const mine = ++turn;
  const {page: name, parameters} = place();
  const page = pages.get(name) ?? overview;
  clearTimeout(timer);
  try {
    Object.assign(site, await get('site'));
    if (mine !== turn) return;
    showFrame(name, page, parameters);
    const content = await page.draw(parameters).catch(error => [notice('red')(error.message)]);
    if (mine !== turn) return;
    put('notices', site.notices.map(notice('amber')));
    replacePage(content);
    part('tip').hidden = true;
    document.body.dataset.shows = location.hash;
  } catch (error) {
    put('notices', [notice('red')(`${error.message} What is shown here may be old.`)]);
  }
  if (mine === turn) timer = setTimeout(() => document.hidden || show(), 1000 * refreshInterval());
}

addEventListener('hashchange', show);
document.addEventListener('visibilitychange', () => document.hidden || show());
darkness.addEventListener('change', applyTheme);
applyTheme();
show();
