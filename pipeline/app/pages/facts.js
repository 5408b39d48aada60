// How a session, a date and a trend are shown.

import { h, plainly } from "./dom.js";
import { LEVELS, capitalised, clock, ofBand, percent } from "./shared/words.js";

const DAY_MS = 86_400_000;
const MAKERS = [[/^(cyton|ganglion)/, "OpenBCI $1"], [/^lsl$/, "A Lab Streaming Layer stream"], [/wifi/, "WiFi"]];
const SHAPES = { "+": ["high", 1], 0: ["mid", 0.6], "-": ["low", 0.25] };

export const plural = (count, word) => `${count.toLocaleString()} ${word}${count === 1 ? "" : "s"}`;
export const inWordsOf = (aim, text) => (aim === "focus" ? text : ofBand(text));

export function headsetName(name) {
  if (name === "simulator") return "the simulator";
  if (name.includes(" ")) return name;
  const named = MAKERS.reduce((own, [start, words]) => own.replace(start, words), name);
  return named.split(/[- ]/).map((word) => (["stream", "dongle"].includes(word) ? word : capitalised(word))).join(" ");
}

const daysSince = (date) => Math.round((new Date().setHours(0, 0, 0, 0) - new Date(date).setHours(0, 0, 0, 0)) / DAY_MS);

export function when(started) {
  if (!started) return "Date unknown";
  const date = new Date(started);
  const day = ["Today", "Yesterday"][daysSince(date)] ?? date.toLocaleDateString(undefined, { weekday: "short", day: "numeric", month: "short", year: "numeric" });
  return `${day}, ${date.toLocaleTimeString(undefined, { timeStyle: "short" })}`;
}

export function ago(started) {
  const days = daysSince(new Date(started)), [size, unit] = days > 730 ? [365, "year"] : days > 60 ? [30, "month"] : [1, "day"];
  return new Intl.RelativeTimeFormat("en", { numeric: "auto" }).format(-Math.floor(days / size), unit);
}

export function signalWords({ usable, failed }) {
  if (usable === null || usable === undefined) return "";
  const word = usable >= 0.85 && !failed.length ? "Good" : usable >= 0.5 ? "Fair" : "Poor";
  return `${word} signal: ${percent(usable)} usable${failed.length ? `, but without ${failed.join(", ")}` : ""}`;
}

// One that merely has no rest is as good as any other, and needs no word.
export function courseWords({ unjudged, aim, course, in_target: share, rewarded, needs_nothing: needsNothing }) {
  if (unjudged) return needsNothing ? "" : plainly(unjudged);
  return `${capitalised(inWordsOf(aim, course))}.${share === null ? "" : ` ${percent(share)} of the time in target.`}${Number.isFinite(rewarded) ? ` Rewarded for ${percent(rewarded)}.` : ""}`;
}

// What the person can do follows what was found.
export const answerWords = ({ aim = "focus", remedy }, text) => [inWordsOf(aim, plainly(text)), remedy].filter(Boolean).join(" ");

export function strip({ strip: cells, course, aim }) {
  if (!cells) return null;
  const runs = [...cells.matchAll(/\++|0+|-+/g)].map((run) => {
    const [kind, height] = SHAPES[run[0][0]];
    return h("rect", { class: kind, x: run.index, width: run[0].length, y: 1 - height, height });
  });
  const frame = { viewBox: `0 0 ${cells.length} 1`, preserveAspectRatio: "none" };
  return h("svg", { class: "strip", role: "img", "aria-label": inWordsOf(aim, `Over time: ${course}`), ...frame }, runs);
}

export const spanWords = ({ spans, seconds }) => (spans.length > 1 ? `${spans.length} blocks, ${clock(seconds)}` : spans[0].map(clock).join(" to "));
export const levelWords = (aim, { level, words }) => capitalised(inWordsOf(aim, words ?? LEVELS[level]));
export const table = (heads, rows) => h("table", {},
  h("thead", {}, h("tr", {}, heads.map((head) => h("th", { scope: "col" }, head)))),
  h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell))))));

export function trendChart(points) {
  if (points.length < 2) return null;
  const x = (at) => 42 + (at * 250) / (points.length - 1), y = (share) => 78 - 68 * share;
  const label = `Time in target, session by session: ${points.map((point) => percent(point.in_target)).join(", ")}`;
  return h("svg", { class: "trend", viewBox: "0 0 300 86", role: "img", "aria-label": label },
    [0, 0.5, 1].map((share) => [h("line", { x1: 36, x2: 300, y1: y(share), y2: y(share) }), h("text", { x: 0, y: y(share) + 4 }, percent(share))]),
    h("polyline", { points: points.map((point, at) => `${x(at)},${y(point.in_target)}`).join(" ") }),
    points.map((point, at) => h("circle", { cx: x(at), cy: y(point.in_target), r: 3.5 },
      h("title", {}, `Session ${point.number}, ${when(point.started)}: ${percent(point.in_target)}`))));
}
