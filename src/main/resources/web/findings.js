// The list of findings: its filters, its pages and its acknowledgements. The address holds what is chosen.

import { card } from './cards.js';
import { ask, byId, element, keyText, number, printable } from './dom.js';

const PAGE = 25;
const STATES = {
  open: { state: 'open' },
  unacknowledged: { state: 'open', acknowledged: false },
  acknowledged: { state: 'open', acknowledged: true },
  resolved: { state: 'resolved' },
};
let offset = 0;
let asked = 0;
let acknowledging = '';

/** The cards that are shown, by their findings' JSON. Drawing one again would take away a selection. */
let cards = new Map();

async function acknowledge(id, reason) {
  await ask('api/acknowledge', { id, reason });
  byId('acknowledge').close();
  await showFindings();
}

function toggle(finding) {
  if (finding.acknowledged) {
    acknowledge(finding.id, null).catch(showFailure);
    return;
  }
  acknowledging = finding.id;
  byId('subject').textContent = printable(`${finding.table} ${keyText(finding.key)}`);
  byId('reason').value = '';
  byId('refusal').textContent = '';
  byId('acknowledge').showModal();
}

function draw(wanted) {
  const list = byId('findings');
  const focused = document.activeElement.closest('article');
  const place = [...list.children].indexOf(focused);
  [...list.children].filter((child) => !wanted.includes(child)).forEach((child) => child.remove());
  wanted.forEach((child, i) => list.children[i] === child || list.insertBefore(child, list.children[i] ?? null));
  if (focused && !focused.isConnected) {
    const next = wanted.find((child) => child.dataset.id === focused.dataset.id) ?? wanted[Math.min(place, wanted.length - 1)];
    (next.querySelector('button') ?? byId('list')).focus({ preventScroll: true });
  }
}

function showFailure(failure) {
  draw([element('p', 'bad', failure.message.trim())]);
  byId('range').textContent = '';
}

export async function showFindings() {
  const request = ++asked;
  const [key, table, state] = ['key', 'table', 'state'].map((id) => byId(id).value);
  try {
    const page = await ask(`api/findings?${new URLSearchParams({ key, table, ...STATES[state], offset, limit: PAGE })}`);
    if (request !== asked) return;
    if (offset && offset >= page.total) {
      await choose(Math.max(0, Math.ceil(page.total / PAGE) - 1) * PAGE);
      return;
    }
    cards = new Map(page.findings.map((finding) => [JSON.stringify(finding), finding])
      .map(([json, finding]) => [json, cards.get(json) ?? card(finding, toggle)]));
    draw(cards.size ? [...cards.values()] : [element('p', 'quiet', `No ${state} finding${key || table ? ' matches' : 's'}.`)]);
    byId('range').textContent = cards.size ? `${number(offset + 1)} to ${number(offset + cards.size)} of ${number(page.total)}` : '';
    byId('previous').hidden = offset === 0;
    byId('next').hidden = !page.more;
  } catch (failure) {
    if (request === asked) showFailure(failure);
  }
}

export function offerTables(names) {
  const offered = new Set([...byId('table').options].map((option) => option.value));
  byId('table').append(...names.filter((name) => !offered.has(name)).map((name) => new Option(printable(name), name)));
}

function address() {
  const chosen = { key: byId('key').value, table: byId('table').value, state: byId('state').value, page: offset / PAGE + 1 };
  return `#${new URLSearchParams(Object.entries(chosen).filter(([, value]) => value))}`;
}

function readAddress() {
  const chosen = new URLSearchParams(location.hash.slice(1));
  offerTables([chosen.get('table') ?? '']);
  byId('key').value = chosen.get('key') ?? '';
  byId('table').value = chosen.get('table') ?? '';
  byId('state').value = Object.hasOwn(STATES, chosen.get('state')) ? chosen.get('state') : 'open';
  offset = (Math.max(1, Number.parseInt(chosen.get('page'), 10) || 1) - 1) * PAGE;
}

function choose(newOffset) {
  offset = newOffset;
  location.replace(address());
  return showFindings();
}

/** Unlike typing, it leaves a step in the browser's history. */
async function turnTo(newOffset) {
  offset = newOffset;
  location.assign(address());
  await showFindings();
  byId('list').focus({ preventScroll: true });
  byId('list').scrollIntoView();
}

async function confirm() {
  try {
    await acknowledge(acknowledging, byId('reason').value);
  } catch (failure) {
    byId('refusal').textContent = byId('reason').value.trim() ? failure.message : 'Give a reason.';
  }
}

readAddress();
window.addEventListener('hashchange', () => {
  if (location.hash === address()) return;
  readAddress();
  showFindings();
});
byId('key').addEventListener('input', () => choose(0));
['table', 'state'].forEach((id) => byId(id).addEventListener('change', () => choose(0)));
byId('previous').addEventListener('click', () => turnTo(Math.max(0, offset - PAGE)));
byId('next').addEventListener('click', () => turnTo(offset + PAGE));
byId('confirm').addEventListener('click', confirm);
byId('reason').addEventListener('keydown', (event) => event.key === 'Enter' && confirm());
byId('cancel').addEventListener('click', () => byId('acknowledge').close());
