// One job: why it waits or how it ended, what it asks for and uses, and its events.
import {actionButtons} from '../actions.js';
import {area, chart, dashed} from '../charts.js';
import {get, sentence} from '../daemon.js';
import {html} from '../dom.js';
import {count, duration, size, time, walltime} from '../format.js';
import {badge, card, empty, facts, half, jobMarks, link, markLegend, marks, nodeLink, note} from '../parts.js';
import {pick} from '../route.js';
import {eventColumns, eventTable} from './history.js';

function usageCards(graph, job) {
  const {times, figures} = graph;
  if (!times.length) return [];
  const range = {start: Math.min(job.start, times[0]), end: Math.max(times.at(-1), job.start + 1)};
  const rates = figures.cpu_time.map((used, index) => {
    const [before, since] = index ? [figures.cpu_time[index - 1], times[index - 1]] : [0, job.start];
    return used === null || before === null || times[index] <= since ? null
      : Math.max(used - before, 0) / (times[index] - since);
  });
  return [
    half(card('Processors', chart(graph, [area('In use', 'teal', rates),
                                          dashed('Asked for', 'grey', times.map(() => job.procs))], range))),
    half(card('Memory', chart(graph, [area('Memory', 'blue', figures.memory),
                                      dashed('With swap', 'violet', figures.swap)],
                              {...range, format: size, base: 2}))),
  ];
}

// Links to the first twelve of the nodes.
const nodeLinks = all => all.length > 0 &&
  [...all.slice(0, 12).flatMap(each => [nodeLink(each), ' ']), all.length > 12 && `and ${all.length - 12} more`];

const startCard = ({basis, start, remark, expected_start: likelyStart, expected_run: likelyRun,
                    start_range: range}) => card(
  'Expected start',
  facts({[basis === 'reservation' ? 'Reserved for' : 'Estimate']: start ? time(start) : 'None can be given',
         'Probably by': range && time(range.p50), '9 times in 10 by': range && time(range.p90),
         'If jobs run as predicted': likelyStart && time(likelyStart),
         'Predicted run time': likelyRun && duration(likelyRun)}),
  remark && html('p', {class: 'remark'}, sentence(remark)));

function jobFacts({job, name, processes, marks: markNames}) {
  const nodes = Object.keys(job.nodes);
  const hosts = new Map(Object.entries(job.hosts));
  return facts({
    State: badge(job.state), Marks: marks(markNames), Name: name, User: link('queue', {user: job.user}, job.user),
    Group: job.group, Account: job.account, Class: job.class, QOS: job.qos,
    Processors: count(job.procs), Processes: processes && count(processes), Walltime: walltime(job.walltime),
    Priority: job.state !== 'finished' && count(job.priority), Submitted: time(job.submitted),
    Started: job.start && job.state !== 'reserved' && time(job.start),
    Holds: job.holds.join(', '), 'CPU time': job.cpu_time !== null && duration(job.cpu_time),
    Nodes: nodeLinks([...new Set(nodes.map(each => hosts.get(each) ?? each))]),
    Vnodes: nodeLinks(nodes.filter(each => hosts.has(each))),
  });
}

export const job = {
  title: parameters => `Job ${parameters.id ?? ''}`,
  parameters: ['id'],
  under: 'queue',
  async draw({id}, drawEarly) {
    const page = await get('job', {id});
    const events = page.is_in_full &&
      await eventTable({job: page.job.id}, pick(eventColumns, ['time', 'event', 'text']))
        .catch(error => note(error.message));
    const words = page.why || page.job.message;
    const why = words && card('Why', html('p', {class: 'why'}, words));
    const rest = [
      card('', jobFacts(page), actionButtons(page.actions, id),
           page.marks && markLegend(jobMarks().filter(each => page.marks.split(' ').includes(each.name))),
           !page.is_in_full && note("only the job's owner and administrators see its name, its usage and its events")),
      usageCards(page.graph, page.job),
      events && card('Events', events),
    ];
    if (!page.is_waiting) return [why, rest];
    drawEarly([why, card('Expected start', empty('Working it out…')), rest]);
    const estimate = await get('estimate', {id});
    return [why, estimate.basis !== 'started' && startCard(estimate), rest];
  },
};
