// What the page's parts share. Data only ever becomes text nodes, never markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.map((child) => (child instanceof Node ? child : printable(String(child)))));
  return made;
}

/** Spells out the characters that would be invisible, or would reorder their neighbours. */
export const printable = (text) =>
  text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (found) =>
    ({ '\n': '\\n', '\t': '\\t' })[found] ?? `\\u${found.codePointAt(0).toString(16).padStart(4, '0')}`);

export const keyText = (key) => Object.entries(key).map(([column, value]) => `${column}=${value ?? 'NULL'}`).join(' ');

export const number = (value) => value.toLocaleString('en-US');

export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;

export function duration(seconds) {
  if (seconds < 120) return `${Math.max(0, Math.round(seconds))} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86400)} days`;
}

/** Answers with the JSON, or throws the server's words. It posts if it is given a body. */
export async function ask(route, body) {
  const post = body && { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) };
  // A login in the page's own address may not be repeated in a request.
  const url = new URL(route, location.origin + location.pathname);
  const reply = await fetch(url, { signal: AbortSignal.timeout(8000), ...post }).catch(() => {
    throw new Error('The server does not answer.');
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

/** Runs the step now, and again so long after each time that it ends. */
export async function repeat(millis, step) {
  try {
    await step();
  } finally {
    setTimeout(repeat, millis, millis, step);
  }
}
