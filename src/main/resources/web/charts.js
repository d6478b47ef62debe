// The two charts. A line breaks where the watch was not running, or did not know the figure.

import { ask, byId, duration, element, number } from './dom.js';

const [HEIGHT, LEFT, TOP, BOTTOM] = [130, 56, 10, 108];
const LONGEST_PAUSE_MILLIS = 12_000;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
  made.append(...children);
  return made;
}

/** It is drawn at its own size, so that its labels stay as large on a narrow screen. */
function chart(history, points, field, label, width) {
  if (!points.length) return element('p', 'quiet', 'Nothing has been recorded yet.');
  const last = Date.parse(history.now);
  const first = Math.min(Date.parse(history.points[0].from), last - 60_000);
  const most = Math.max(...points.map((point) => point[field]));
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(most / 2)));
  const top = Math.max(2, Math.ceil(most / unit) * unit);
  const x = (time) => LEFT + ((width - LEFT - 4) * (Date.parse(time) - first)) / (last - first);
  const y = (value) => BOTTOM - ((BOTTOM - TOP) * value) / top;
  const line = points.map((point, i) => {
    const follows = i && Date.parse(point.from) - Date.parse(points[i - 1].at) <= LONGEST_PAUSE_MILLIS;
    return `${follows ? `H${x(point.from)}V` : `M${x(point.from)},`}${y(point[field])}H${x(point.at)}`;
  });
  const long = last - first > 43_200_000;
  const clock = (time) =>
    new Date(time).toLocaleString([], long ? { month: 'short', day: 'numeric', hour: 'numeric', minute: 'numeric' } : { timeStyle: 'medium' });
  return shape('svg', { viewBox: `0 0 ${width} ${HEIGHT}`, role: 'img', 'aria-label': `At most ${label(most)}` },
    ...[0, top / 2, top].flatMap((value) => [
      shape('line', { x1: LEFT, x2: width, y1: y(value), y2: y(value) }),
      shape('text', { x: LEFT - 6, y: y(value) + 4, 'text-anchor': 'end' }, label(value)),
    ]),
    shape('text', { x: LEFT, y: HEIGHT - 4 }, clock(first)),
    shape('text', { x: width, y: HEIGHT - 4, 'text-anchor': 'end' }, clock(last)),
    shape('path', { d: line.join('') }));
}

export async function showCharts() {
  const [lag, open] = [byId('lag-chart'), byId('open-chart')];
  const span = byId('span').value;
  try {
    const history = await ask(`api/history?span=${span}`);
    if (span !== byId('span').value) return;
    lag.replaceChildren(chart(history, history.points.filter((point) => point.lag_known), 'lag_seconds', duration, lag.clientWidth));
    open.replaceChildren(chart(history, history.points, 'open', number, open.clientWidth));
  } catch (failure) {
    [lag, open].forEach((each) => each.replaceChildren(element('p', 'bad', failure.message.trim())));
  }
}

byId('span').addEventListener('change', showCharts);
window.addEventListener('resize', showCharts);
