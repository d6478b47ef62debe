// One finding: what is wrong with a row, and both sides' values.

import { element, keyText } from './dom.js';
import { sideBySide } from './values.js';

function row(column, sides, lacking, absent) {
  const excerpts = Object.hasOwn(sides, 'source_excerpt');
  const values = excerpts ? sideBySide(sides.source_excerpt, sides.target_excerpt) : sideBySide(sides.source, sides.target);
  return element('tr', '', element('td', '', column, excerpts ? element('span', 'quiet', ' (excerpt)') : ''),
    ...['source', 'target'].map((side, i) => element('td', '', side === lacking ? element('em', 'bad', absent) : values[i])));
}

function rows(finding) {
  const lacking = { missing: 'target', extra: 'source', schema: 'target' }[finding.kind];
  const absent = finding.kind === 'schema' ? 'no such column' : 'no such row';
  const keys = Object.entries(finding.key).filter(([column]) => !Object.hasOwn(finding.columns, column));
  return element('table', '',
    element('thead', '', element('tr', '', ...['Column', 'Source', 'Target'].map((title) => element('th', '', title)))),
    element('tbody', '',
      ...keys.map(([column, part]) => row(column, { source: part, target: part }, lacking, absent)),
      ...Object.entries(finding.columns).map(([column, sides]) => row(column, sides, lacking, absent))));
}

function whatWasWrong({ kind, differed, only_in: onlyIn }) {
  const columns = differed?.join(', ') ?? 'some columns';
  return {
    missing: 'The row was missing from the target.',
    extra: 'The row was only in the target.',
    changed: `The row differed in ${columns}.`,
    duplicate: 'Several rows had this key.',
    schema: onlyIn ? `The table was only in the ${onlyIn}.` : `The target lacked ${columns}.`,
  }[kind];
}

/** The button of an open finding calls `toggle`, to acknowledge it or to take that back. */
export function card(finding, toggle) {
  const open = finding.state === 'open';
  const time = new Date(finding.at).toLocaleString();
  const button = element('button', '', finding.acknowledged ? 'Take back' : 'Acknowledge');
  button.addEventListener('click', () => toggle(finding));
  const made = element('article', 'card finding', element('div', 'bar',
    element('span', `badge ${open ? 'drifted' : 'resolved'}`, open ? finding.kind : 'resolved'),
    element('strong', '', finding.table), element('code', '', keyText(finding.key)),
    element('span', 'quiet', open ? `Values as found on ${time}` : `Resolved on ${time}`), open ? button : ''));
  made.dataset.id = finding.id;
  if (finding.acknowledged) made.append(element('p', 'known', `Acknowledged: ${finding.acknowledged.reason}`));
  const shards = finding.shards ?? (finding.shard ? [finding.shard] : []);
  if (shards.length) made.append(element('p', 'quiet', `In ${shards.join(' and ')}`));
  if (!open) made.append(element('p', '', whatWasWrong(finding)));
  else made.append(finding.only_in ? element('p', '', `The table is only in the ${finding.only_in}.`) : rows(finding));
  return made;
}
