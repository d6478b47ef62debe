// The findings, each with its two rows side by side, and their acknowledgements.

import { ask, byId, element, printable } from './dom.js';

const PAGE = 25;
let offset = 0;
let asked = 0;
let shown = '';
let acknowledging = '';

/** A value, with the part in which it differs from the other marked. */
function value(text, other) {
  if (text === undefined) return element('em', 'quiet', 'withheld');
  if (text === null || text === '') return element('em', 'quiet', text === null ? 'NULL' : 'empty text');
  if (typeof other !== 'string') return element('code', '', text);
  const [own, others] = [[...text], [...other]];
  let start = 0;
  let end = 0;
  const shared = Math.min(own.length, others.length);
  while (start < shared && own[start] === others[start]) start++;
  while (end < shared - start && own.at(-1 - end) === others.at(-1 - end)) end++;
  const part = (from, to) => own.slice(from, to).join('');
  return element('code', '', part(0, start), element('mark', '', part(start, own.length - end)), part(own.length - end));
}

function rows(finding) {
  const lacking = { missing: 'target', extra: 'source', schema: 'target' }[finding.kind];
  const absent = finding.kind === 'schema' ? 'no such column' : 'no such row';
  const row = (column, sides) => element('tr', '', element('td', '', column),
    ...[['source', 'target'], ['target', 'source']].map(([side, other]) =>
      element('td', '', side === lacking ? element('em', 'bad', absent) : value(sides[side], lacking ? null : sides[other]))));
  return element('table', '',
    element('thead', '', element('tr', '', ...['Column', 'Source', 'Target'].map((title) => element('th', '', title)))),
    element('tbody', '',
      ...Object.entries(finding.key).filter(([column]) => !Object.hasOwn(finding.columns, column))
        .map(([column, part]) => row(column, { source: part, target: part })),
      ...Object.entries(finding.columns).map(([column, sides]) => row(column, sides))));
}

async function acknowledge(id, reason) {
  await ask('api/acknowledge', { id, reason });
  await showFindings();
}

function button({ id, acknowledged }) {
  const made = element('button', '', acknowledged ? 'Take back' : 'Acknowledge');
  made.addEventListener('click', () => {
    if (acknowledged) {
      acknowledge(id, null).catch(showFailure);
    } else {
      acknowledging = id;
      byId('refusal').textContent = '';
      byId('acknowledge').showModal();
    }
  });
  return made;
}

function card(finding) {
  const open = finding.state === 'open';
  const key = Object.entries(finding.key).map(([column, part]) => `${column}=${part ?? 'NULL'}`).join(' ');
  const made = element('article', 'card finding', element('div', 'bar',
    element('span', `badge ${open ? 'drifted' : 'resolved'}`, open ? finding.kind : 'resolved'),
    element('strong', '', finding.table), element('code', '', key),
    element('span', 'quiet', new Date(finding.since).toLocaleString()), open ? button(finding) : ''));
  if (finding.acknowledged) made.append(element('p', 'known', `Acknowledged: ${finding.acknowledged.reason}`));
  const shards = finding.shards ?? (finding.shard ? [finding.shard] : []);
  if (shards.length) made.append(element('p', 'quiet', `In ${shards.join(' and ')}`));
  if (open) made.append(finding.only_in ? element('p', '', `The table is only in the ${finding.only_in}.`) : rows(finding));
  return made;
}

function showFailure(failure) {
  shown = '';
  byId('findings').replaceChildren(element('p', 'bad', failure.message.trim()));
}

export async function showFindings() {
  const request = ++asked;
  const [key, table, state] = ['key', 'table', 'state'].map((id) => byId(id).value);
  try {
    const page = await ask(`api/findings?${new URLSearchParams({ key: key.trim(), table, state, offset, limit: PAGE })}`);
    const content = JSON.stringify([page, key, table, state, offset]);
    // Drawing the same again would take away the text that someone has selected.
    if (request !== asked || content === shown) return;
    shown = content;
    const none = element('p', 'quiet', `No ${state} finding${key || table || offset ? ' matches' : 's'}.`);
    byId('findings').replaceChildren(...(page.findings.length ? page.findings.map(card) : [none]));
    byId('previous').hidden = offset === 0;
    byId('next').hidden = !page.more;
  } catch (failure) {
    showFailure(failure);
  }
}

export function offerTables(names) {
  const offered = new Set([...byId('table').options].map((option) => option.value));
  byId('table').append(...names.filter((name) => !offered.has(name)).map((name) => new Option(printable(name), name)));
}

function turnTo(newOffset) {
  offset = newOffset;
  showFindings();
}

async function confirm() {
  try {
    await acknowledge(acknowledging, byId('reason').value);
    byId('acknowledge').close();
  } catch (failure) {
    byId('refusal').textContent = byId('reason').value.trim() ? failure.message : 'Give a reason.';
  }
}

byId('key').addEventListener('input', () => turnTo(0));
['table', 'state'].forEach((id) => byId(id).addEventListener('change', () => turnTo(0)));
byId('previous').addEventListener('click', () => turnTo(Math.max(0, offset - PAGE)));
byId('next').addEventListener('click', () => turnTo(offset + PAGE));
byId('confirm').addEventListener('click', confirm);
byId('reason').addEventListener('keydown', (event) => event.key === 'Enter' && confirm());
byId('cancel').addEventListener('click', () => byId('acknowledge').close());
