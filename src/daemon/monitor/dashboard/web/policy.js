// The dashboard's pages for administrators: fairshare, usage, alerts, the scheduler's load, and the settings.
import {area, chart} from './charts.js';
import {recentRange} from './cluster.js';
import {badge, card, choice, count, duration, empty, facts, figures, get, half, html, jobLink, search, site, time,
        zoom} from './dom.js';
import {length, moment, number, prose, pagedTable, table, text} from './tables.js';

const percent = value => `${Number(value).toFixed(1)}%`;
const named = {label: 'Name', show: name => name || '[NONE]'};
const by = kinds => kinds.map(kind => [kind, `By ${kind}`]);

function bar(value, largest, colour, mark) {
  const place = amount => `${Math.min(100 * amount / (largest || 1), 100)}%`;
  return html('div', {class: `bar ${colour}`}, html('div', {style: {width: place(value)}}),
              mark > 0 && html('i', {style: {left: place(mark)}}));
}

export const fairshare = {
  title: 'Fairshare',
  isForAdministrators: true,
  controls: () => [search('Name'), choice('kind', by(['user', 'group', 'account', 'class', 'qos']), 'user')],
  async draw(parameters) {
    const columns = rows => {
      const target = row => parseFloat(row.target) || 0;
      const largest = 1.05 * Math.max(...rows.flatMap(row => [Number(row.percent), target(row)]));
      const show = (_, row) =>
        bar(row.percent, largest, target(row) && row.percent > target(row) ? 'amber' : 'teal', target(row));
      return {name: named, bar: {label: 'Usage against its target', style: 'prose', show},
              percent: number('Usage', percent),
              target: number('Target', words => words.replace(/^[\d.]+(?=[+-]?$)/, percent))};
    };
    const emptyText = 'No usage. Is FSPOLICY set?';
    return [card('', await pagedTable('fairshare', {kind: 'user', ...parameters}, columns, emptyText))];
  },
};

export const usage = {
  title: 'Usage',
  isForAdministrators: true,
  controls: () => [
    search('Name'), choice('by', by(['group', 'project', 'account', 'user', 'class', 'qos', 'day', 'month']), 'group'),
    choice('days', [[1, 'Today'], ...[7, 30, 90, 365].map(days => [days, `Last ${days} days`])], 30),
    choice('level', [['', 'Whole project names'], ...[1, 2, 3].map(level => [level, `Projects to level ${level}`])])],
  async draw(parameters) {
    const columns = rows => {
      const largest = Math.max(...rows.map(row => row.percent));
      return {name: named, bar: {label: '', style: 'prose', show: (_, row) => bar(row.percent, largest, 'teal')},
              percent: number('Share', percent), proc_hours: number('Processor hours'), cpu_hours: number('CPU hours'),
              jobs: number('Jobs'), failed: number('Failed'), mean_wait: length('Mean wait')};
    };
    return [card('', await pagedTable('usage', parameters, columns, 'No run has ended in that time'))];
  },
};

export const alerts = {
  title: 'Alerts',
  isForAdministrators: true,
  controls: () => [search('Alert, node, job or user'), choice('state', [['', 'Any state'], 'raised', 'cleared'])],
  draw: async parameters => [card('', await pagedTable('alerts', parameters, {
    state: {label: 'State', show: badge}, alert: text('Alert'), user: text('User'),
    about: {label: 'About', show: (name, row) => row.user ? jobLink(name) : name},
    since: moment('Since'), cleared: moment('Cleared'), detail: prose('Detail'),
  }, 'No alerts. ALERTCFG in maui.cfg says what raises one.'))],
};

export const scheduler = {
  title: 'Scheduler',
  isForAdministrators: true,
  controls: () => [zoom('Last')],
  async draw(parameters) {
    const {started, iterations, counts, perfmon, series: {times, figures: samples}} = await get('load', parameters);
    const range = recentRange(parameters);
    const inMilliseconds = seconds => `${Number((1000 * seconds).toPrecision(3))} ms`;
    const graph = (title, colour, values, format) =>
      half(card(title, chart(times, [area('Mean', colour, values)], {...range, format})));
    const figure = label => number(label, (value, row) => row.in_seconds ? inMilliseconds(value) : count(value));
    return [
      figures([['Up for', duration(site.now - started), `Lanai ${site.version}`], ['Passes', count(iterations), ''],
               ['Requests', count(counts.requests), `${count(counts.refusals)} turned away`],
               ['Submissions', count(counts.submissions), ''],
               ['Starts', count(counts.starts), `${count(counts.backfills)} as backfill`]]),
      graph('Pass', 'teal', samples.pass_seconds, inMilliseconds),
      graph('Resource manager’s latency', 'violet', samples.manager_seconds, inMilliseconds),
      graph('Requests a second', 'blue', samples.request_rate, count),
      graph('Response time', 'amber', samples.response_seconds, inMilliseconds),
      perfmon.rows.length
        ? card(`perfmon since ${time(perfmon.since)}, in periods of ${duration(perfmon.period)}` +
               (perfmon.running ? '' : ' (stopped)'),
               table(perfmon.rows, {name: text(''), last: figure('Last'), max: figure('Maximum'),
                                    min: figure('Minimum'), mean: figure('Mean'), total: figure('Total')}))
        : card('perfmon', empty('“lanai perfmon start” starts it')),
    ];
  },
};

export const settings = {
  title: 'Settings',
  isForAdministrators: true,
  draw: async parameters => [
    card('Paths', await pagedTable('paths', parameters, {
      state: {label: 'State', show: badge}, setting: text('Setting'), path: prose('Path'), use: text('Wanted'),
      finding: text('Found'),
    })),
    card('This dashboard', facts({
      'Least refresh interval': duration(site.least_refresh), 'Widest zoom': duration(site.widest_zoom),
      'Most exported rows': count(site.most_rows), 'Left off host names': site.host_trims.join(' ') || 'nothing',
    })),
  ],
};
