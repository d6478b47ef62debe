// Two values side by side, with what differs marked and made visible.

import { element } from './dom.js';

const CONTEXT = 40;
const ANCHOR = 6;
const FARTHEST = 200;
const NAMES = { '\n': 'newline', '\r': 'return', '\t': 'tab', ' ': 'space', '\u00a0': 'no-break space' };
const INVISIBLE = /((?! )[\p{Cc}\p{Cf}\p{Z}])/u;

const letters = (text) => Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);

const codePoints = (text) =>
  Array.from(text, (each) => `U+${each.codePointAt(0).toString(16).toUpperCase().padStart(4, '0')}`).join(' ');

const label = (text) => element('span', 'character', NAMES[text] ?? codePoints(text));

/** Splitting by a pattern that has a group leaves what it found at the odd places. */
const visible = (text) => text.split(INVISIBLE).map((part, i) => (i % 2 ? label(part) : part));

/** The fewest letters to skip in each text after which they agree again, or else all that are left. */
function skips(one, other, i, j) {
  const agree = (a, b) => a + ANCHOR <= one.length && b + ANCHOR <= other.length &&
    one[a] === other[b] && one.slice(a, a + ANCHOR).every((letter, k) => letter === other[b + k]);
  for (let both = 1; both <= FARTHEST; both++) {
    for (let a = 0; a <= both; a++) if (agree(i + a, j + both - a)) return [a, both - a];
  }
  return [one.length - i, other.length - j];
}

/** Stretches that both texts share, between pairs of stretches in which they differ. */
function stretches(source, target) {
  const [one, other] = [letters(source), letters(target)];
  const tail = [];
  while (one.length && one.at(-1) === other.at(-1)) tail.push(one.pop() && other.pop());
  const found = [];
  for (let [i, j] = [0, 0]; i < one.length || j < other.length;) {
    const start = i;
    while (i < one.length && one[i] === other[j]) [i, j] = [i + 1, j + 1];
    const [a, b] = skips(one, other, i, j);
    found.push({ shared: one.slice(start, i) });
    if (a + b) found.push({ source: one.slice(i, i + a).join(''), target: other.slice(j, j + b).join('') });
    [i, j] = [i + a, j + b];
  }
  return [...found, { shared: tail.reverse() }];
}

function folded(shared) {
  if (shared.length <= 3 * CONTEXT) return visible(shared.join(''));
  const hidden = element('span', 'quiet', ` … ${(shared.length - 2 * CONTEXT).toLocaleString('en-US')} the same … `);
  return [...visible(shared.slice(0, CONTEXT).join('')), hidden, ...visible(shared.slice(-CONTEXT).join(''))];
}

/** A few letters may look like the other side's, as a composed é does like a decomposed one, so their numbers follow. */
function marked(own, others) {
  const short = letters(own).length <= 3;
  if (short && /^ +$/.test(own)) return element('mark', '', ...Array.from(own, label));
  const alike = short && own && !INVISIBLE.test(own) && /[^\0-\x7f]/.test(own + others.replace(INVISIBLE, ''));
  return element('mark', '', ...visible(own), alike ? label(own) : '');
}

function alone(text) {
  if (text === undefined) return element('em', 'quiet', 'withheld');
  if (text === null || text === '') return element('em', 'quiet', text === null ? 'NULL' : 'empty text');
  return element('code', '', ...visible(text));
}

/** The source's value and the target's. One that is undefined was withheld. */
export function sideBySide(source, target) {
  if (!source || !target || source === target) return [alone(source), alone(target)];
  const parts = stretches(source, target);
  return [['source', 'target'], ['target', 'source']].map(([side, other]) =>
    element('code', '', ...parts.flatMap((part) => (part.shared ? folded(part.shared) : marked(part[side], part[other])))));
}
