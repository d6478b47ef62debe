// The list of tables, and the timers that keep the page current.

import { measuresLag, showAnswer, showBanner } from './banner.js';
import { showCharts } from './charts.js';
import { ask, byId, count, duration, element, keyText, number, repeat } from './dom.js';
import { offerTables, showFindings } from './findings.js';

const FEW_TABLES = 20;
const WORST_FIRST = ['drifted', 'unknown', 'in-sync'];
let allTables = false;

function sweepCell({ sweep, swept_rows: rows }) {
  if (!sweep) return element('td', 'quiet', rows ? `${count(rows, 'row')} swept` : '');
  const bar = element('progress', '');
  if (sweep.progress !== null) bar.value = sweep.progress;
  const left = sweep.seconds_left === null ? '' : `, about ${duration(sweep.seconds_left)} left`;
  return element('td', 'quiet', bar, count(rows, 'row') + left);
}

function tableRow(table) {
  const doubts = number(table.in_doubt) + (table.in_doubt ? `, oldest ${duration(table.oldest_doubt_seconds)}` : '');
  return element('tr', '',
    element('td', '', table.table),
    element('td', '', element('span', `badge ${table.verdict}`, table.verdict), ' ', element('span', 'quiet', table.reason ?? '')),
    element('td', 'number', number(table.open + table.unlisted) + (table.acknowledged ? ` (${number(table.acknowledged)} acknowledged)` : '')),
    element('td', 'number', doubts),
    element('td', 'number', measuresLag(table) ? duration(table.lag_seconds) : 'not known'),
    sweepCell(table));
}

function showTables({ tables, wal_held_bytes: held }) {
  const sorted = [...tables].sort((one, other) => WORST_FIRST.indexOf(one.verdict) - WORST_FIRST.indexOf(other.verdict));
  byId('tables').replaceChildren(...(allTables ? sorted : sorted.slice(0, FEW_TABLES)).map(tableRow));
  byId('all-tables').hidden = tables.length <= FEW_TABLES;
  byId('all-tables').textContent = allTables ? `Show the worst ${FEW_TABLES}` : `Show all ${number(tables.length)}`;
  const sides = Object.entries(held).map(([side, bytes]) => `${(bytes / 2 ** 20).toFixed(1)} MiB on the ${side}`);
  byId('held').textContent = sides.length ? `WAL held: ${sides.join(', ')}` : '';
}

function overdueRows(table) {
  const more = table.overdue - table.overdue_keys.length;
  return [
    ...table.overdue_keys.map(({ key, seconds }) => [keyText(key), duration(seconds)]),
    ...(more ? [[`and ${count(more, 'more key')}`, '']] : []),
  ].map(([key, age]) => element('tr', '', element('td', '', table.table), element('td', '', key), element('td', 'number', age)));
}

function showOverdue({ tables }) {
  const rows = tables.filter((table) => table.overdue).slice(0, FEW_TABLES).flatMap(overdueRows);
  byId('overdue').hidden = rows.length === 0;
  byId('overdue-keys').replaceChildren(...rows);
}

async function showSequences() {
  const { items, problems } = await ask('api/sequences').catch((failure) => ({ items: [], problems: [failure.message] }));
  const wanting = items.filter((each) => each.problem);
  const rows = [
    ...wanting.slice(0, FEW_TABLES).map((each) => [each.sequence, each.columns.join(', '), `${each.standing}: ${each.problem}`]),
    ...(wanting.length > FEW_TABLES ? [[`and ${count(wanting.length - FEW_TABLES, 'more sequence')}`, '', '']] : []),
    ...(items.length && !wanting.length ? [[count(items.length, 'sequence'), '', 'none is behind']] : []),
    ...problems.map((problem) => ['Not known', '', problem]),
  ];
  byId('before').hidden = rows.length === 0;
  byId('sequences').replaceChildren(...rows.map((cells) => element('tr', '', ...cells.map((cell) => element('td', '', cell)))));
}

async function showStatus() {
  try {
    const status = await ask('api/status');
    byId('name').textContent = status.name;
    byId('sides').textContent = `${status.source} → ${status.target}`;
    showAnswer(status);
    showTables(status);
    showOverdue(status);
    offerTables(status.tables.map((table) => table.table));
  } catch (failure) {
    showBanner('offline', 'No: this page has lost its server', failure.message,
      'If `lockstep watch --port` served it, the watch has stopped: start it again. ' +
      '`lockstep serve CONFIG` keeps the page up without it. The page comes back by itself.');
    byId('tables').replaceChildren();
    byId('overdue').hidden = true;
  }
}

byId('all-tables').addEventListener('click', () => {
  allTables = !allTables;
  showStatus();
});
// A tab in the background is woken seldom, so what it shows may be old.
document.addEventListener('visibilitychange', () => {
  showBanner('busy', 'Not known yet', 'Asking the watch.');
  showStatus();
});
repeat(1000, showStatus);
repeat(3000, showFindings);
repeat(5000, showCharts);
repeat(5000, showSequences);
