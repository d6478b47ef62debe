// The answer at the top: whether to cut over, why, and what to do next.

import { byId, count, duration, element, number, printable } from './dom.js';

const WARN_AT_LAG_SECONDS = 5;
const STOPPED = ['not-running', 'not-reporting'];
const BUSY = ['starting', 'stream-starting', 'initial-copy', 'waiting-to-sweep', 'sweeping', 'settling-doubts', 'request-pending'];
const LOOK_AT_REPLICATION = 'Look at whatever makes the copy: `pg_stat_subscription` and the log on a PostgreSQL target, ' +
  '`SHOW REPLICA STATUS` on a MySQL one, or your pipeline\'s own status.';

const sentence = (text) => text.replace(/^./, (first) => first.toUpperCase()).replace(/([^.])$/, '$1.');

/** In the next step, which is always our own text, commands stand between backticks. */
export function showBanner(look, headline, why, next = '', warning = '') {
  const before = byId('answer').dataset.next;
  byId('answer').className = look;
  byId('answer').dataset.next = next;
  byId('headline').textContent = headline;
  byId('why').textContent = printable(why);
  byId('warning').textContent = warning;
  // Drawing it again would take away a command that someone has selected.
  if (before !== next) byId('step').replaceChildren(...next.split('`').map((part, i) => (i % 2 ? element('code', '', part) : part)));
  document.title = `${look} · Lockstep ${byId('name').textContent}`;
}

function drift({ tables, open, acknowledged }) {
  const unlisted = tables.reduce((sum, table) => sum + table.unlisted, 0);
  const unsure = tables.filter((table) => table.verdict === 'unknown').length;
  return [
    `${count(open, 'open finding')} in ${count(tables.filter((table) => table.open).length, 'table')}.`,
    acknowledged && `${number(acknowledged)} acknowledged.`,
    unlisted && `${count(unlisted, 'more row')} counted but not listed.`,
    unsure && `No verdict yet for ${count(unsure, 'table')}.`,
  ].filter(Boolean).join(' ');
}

export function showAnswer(status) {
  const lag = status.tables.filter(measuresLag).reduce((most, table) => Math.max(most, table.lag_seconds), 0);
  const behind = lag >= WARN_AT_LAG_SECONDS ? `Replication is ${duration(lag)} behind.` : '';
  if (status.verdict === 'drifted') {
    showBanner('drifted', 'No: the copy has drifted', drift(status),
      'The rows are listed below. `lockstep repair CONFIG --findings` prints the SQL that mends them.' +
      (behind && ` First get replication going. ${LOOK_AT_REPLICATION}`), behind);
  } else if (status.verdict === 'in-sync') {
    const age = duration((Date.parse(status.now) - Date.parse(status.as_of)) / 1000);
    const matched = `${count(status.tables.length, 'table')} matched as of ${age} ago.`;
    if (behind) showBanner('lagging', `Not yet: replication is ${duration(lag)} behind`, matched, LOOK_AT_REPLICATION);
    else showBanner('in-sync', 'Yes: the copy is in sync', matched,
      'Stop the writes to the source, then run `lockstep cutover CONFIG`, which covers the last of them and checks the sequences.');
  } else if (STOPPED.includes(status.reason_code)) {
    showBanner('stopped', 'No: the watch has stopped', sentence(status.reason),
      'Start it with `lockstep watch CONFIG`. Why it stopped is in `lockstep.log.0` in its state folder, or in its job on the cluster. ' +
      'The figures below are the last that it knew.');
  } else if (status.reason_code === 'replication-lagging') {
    showBanner('stalled', 'No: replication has stalled', sentence(status.reason), LOOK_AT_REPLICATION);
  } else if (BUSY.includes(status.reason_code)) {
    showBanner('busy', 'Not known yet', sentence(status.reason), 'There is nothing to do but wait. The tables below show its progress.', behind);
  } else {
    showBanner('unknown', 'No: there is no verdict', sentence(status.reason), 'Run `lockstep doctor CONFIG`, which checks both databases and says what to change.', behind);
  }
}

export const measuresLag = (table) => ['barrier', 'overtaken'].includes(table.evidence);
