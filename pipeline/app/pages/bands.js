// Small charts of each band in each region, over the days or within one session, and the table against the usual.

import { h } from "./dom.js";
import { table, when } from "./facts.js";
import { capitalised, clock } from "./shared/words.js";

const WIDTH = 200, HEIGHT = 96, LEFT = 34, TOP = 2, BOTTOM = 80;
const LEAST_REACH = 0.4;
const BEYOND = { "+": ", above", "-": ", below", 0: "" };

const rounded = (value) => Number(value.toPrecision(2)).toLocaleString();
const signed = (share) => `${share <= -0.005 ? "\u2212" : "+"}${Math.abs(Math.round(100 * share))}%`;
const shortDate = (time) => new Date(time).toLocaleDateString(undefined, { day: "numeric", month: "short" });

// A point has its `x`, its `value` or null, and perhaps a `title`, which makes it a dot. `band` is shaded.
function chart(name, points, { from, to, ends, band = [], lines = [], scale = Math.log, reach = LEAST_REACH, width = WIDTH, say = rounded }) {
  const known = points.filter(({ value }) => value !== null), values = [...known.map(({ value }) => value), ...band];
  if (!known.length) return h("figure", {}, h("figcaption", {}, name), h("p", { class: "quiet" }, "No signal"));
  const [least, most] = [Math.min(...values), Math.max(...values)], span = Math.max(1.2 * (scale(most) - scale(least)), reach);
  const x = (at) => LEFT + (to > from ? (at - from) / (to - from) : 0.5) * (width - LEFT - 6);
  const y = (value) => (TOP + BOTTOM) / 2 - ((scale(value) - (scale(most) + scale(least)) / 2) / span) * (BOTTOM - TOP);
  const runs = points.reduce((own, point) => (point.value === null ? [...own, []] : [...own.slice(0, -1), [...own.at(-1), point]]), [[]]);
  const label = `${name}: from ${say(least)} to ${say(most)}, and last ${say(known.at(-1).value)}`;
  return h("figure", {}, h("figcaption", {}, name),
    h("svg", { class: "trend", viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": label },
      band.length > 0 && h("rect", { class: "usual", x: LEFT, width: width - LEFT, y: y(band[1]), height: y(band[0]) - y(band[1]) }),
      lines.map((line) => h("line", { class: "marker", x1: x(line.seconds), x2: x(line.seconds), y1: 0, y2: BOTTOM }, h("title", {}, line.name))),
      (y(least) - y(most) > 12 ? [least, most] : [most]).map((value) => h("text", { x: 0, y: y(value) + 4 }, say(value))),
      [...new Set(ends)].map((text, at) => h("text", { x: at ? width : LEFT, y: HEIGHT - 4, "text-anchor": at ? "end" : "start" }, text)),
      runs.map((run) => h("polyline", { points: run.map((point) => `${x(point.x)},${y(point.value)}`).join(" ") })),
      known.filter(({ title }) => title).map((point) => h("circle", { cx: x(point.x), cy: y(point.value), r: point === known.at(-1) ? 4 : 2 }, h("title", {}, point.title)))));
}

const byRegion = ({ regions, bands, usual }, pointsOf, frame) => regions.map((region, row) => [
  h("h3", {}, capitalised(region)),
  h("div", { class: "panels" }, bands.map((band, column) => chart(capitalised(band), pointsOf(row, column),
    { ...frame, band: usual?.low[row][column] ? [usual.low[row][column], usual.high[row][column]] : [] }))),
]);

const aboutRange = (usual) => (usual ? `The shaded band is your usual range, from ${usual.sessions} other sessions.` : "Your usual range is drawn once five other sessions, from three days, show it.");

export function overTheDays(days) {
  const times = days.sessions.map(({ started }) => Number(new Date(started))), [from, to] = [times[0], times.at(-1)];
  const frame = { from, to, ends: [from, to].map(shortDate) };
  const points = (valueOf, unit = "") => days.sessions.map((one, at) => ({ x: times[at], value: valueOf(one), title: `Session ${one.number}, ${when(one.started)}: ${valueOf(one) ?? ""}${unit}` }));
  const peaks = points((one) => one.alpha_peak, " Hz").filter(({ value }) => value !== null);
  return [
    h("p", { class: "quiet" }, `The power of each band in each session. ${aboutRange(days.usual)}`),
    days.change && h("p", { id: "slow-change" }, days.change),
    byRegion(days, (row, column) => points((one) => one.powers[row][column]), frame),
    peaks.length > 0 && h("div", { class: "panels", id: "alpha-peak" }, chart("Alpha peak, in Hz", peaks, { ...frame, scale: (hertz) => hertz, reach: 2, say: (hertz) => hertz.toFixed(1) })),
  ];
}

export function withinSession(found) {
  const { entry: { seconds }, markers, powers, focus, usual } = found;
  const frame = { from: 0, to: seconds, ends: [0, seconds].map(clock), lines: markers };
  const spread = (values, start, end) => values.map((value, at) => ({ x: start + ((at + 0.5) * (end - start)) / values.length, value }));
  return [
    focus && h("div", { id: "curve" }, chart("Focus, with the neutral band shaded", spread(focus.values, focus.start, focus.end),
      { ...frame, band: [0.33, 0.66], scale: (value) => value, reach: 1, width: 2 * WIDTH })),
    powers.length > 0 && h("p", { class: "quiet" }, `The power of each band as the session went on. ${aboutRange(usual)}`),
    byRegion(found, (row, column) => spread(powers.map((one) => one[row][column]), 0, seconds), frame),
  ];
}

// Each column has its heading and a part.
export function usualTable(columns) {
  const rows = columns[0][1].features.map(({ name, low, high }, at) => [capitalised(name), `${signed(low)} to ${signed(high)}`,
    ...columns.map(([, { features }]) => signed(features[at].change) + BEYOND[features[at].level])]);
  return [table(["Band", "Usual range", ...columns.map(([heading]) => heading)], rows),
    h("p", { class: "quiet narrow" }, "Each band's power against your usual, for a signal of the usual overall size. One may stray on an ordinary day, so none is above or below unless the session is unusual as a whole.")];
}
