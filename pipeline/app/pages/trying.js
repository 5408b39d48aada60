// A dry run: what a training would have rewarded in a person's earlier sessions.

import { ask, button, fill, h, plainly, saying } from "./dom.js";
import { when } from "./facts.js";
import { percent } from "./shared/words.js";

const CAUSES = { "22-30": "high beta", electrode: "a failing electrode", drowsy: "drowsiness" };

function thresholdChart(course) {
  const [from, to] = [course[0][0], course.at(-1)[0]], ends = [course[0][1], course.at(-1)[1]].map((value) => value.toFixed(2)).join(" to ");
  const points = course.map(([seconds, value]) => `${(120 * (seconds - from)) / (to - from || 1)},${31 - 30 * value}`).join(" ");
  return h("figure", {}, h("svg", { class: "trend course", viewBox: "0 0 120 32", role: "img", "aria-label": `The threshold, from ${ends}` },
    [1, 31].map((y) => h("line", { x1: 0, x2: 120, y1: y, y2: y })), h("polyline", { points })), h("figcaption", {}, `Threshold ${ends}`));
}

function row({ number, started, activity, error, rewarded, in_target: inTarget, withheld, threshold }) {
  const head = h("h3", {}, [`Session ${number}`, activity, when(started)].filter(Boolean).join(" \u00b7 "));
  if (error) return h("li", {}, h("div", {}, head, h("p", { class: "quiet" }, plainly(error))));
  const causes = Object.entries(withheld).filter(([, share]) => share >= 0.005).map(([cause, share]) => `${CAUSES[cause] ?? cause} ${percent(share)}`);
  return h("li", {}, h("div", {}, head,
    h("p", {}, `Rewarded ${percent(rewarded)} of the time.${inTarget === null ? "" : ` In target ${percent(inTarget)}.`}`),
    causes.length > 0 && h("p", { class: "quiet" }, `Withheld for ${causes.join(", ")}.`)), thresholdChart(threshold));
}

// A button, and the place for its answer. `training` gives a key or a form, or nothing if that is not ready.
export function trying(who, training) {
  const found = h("div", { id: "tried", "aria-live": "polite" }), fault = h("p", { class: "fault", role: "alert" });
  const run = saying(async () => {
    const sent = training();
    if (!sent) return;
    fill(found, h("p", { class: "status" }, "Trying it\u2026"));
    const rows = await ask(`${who.path}/dry-run`, "POST", sent).finally(() => fill(found));
    fill(found, h("div", { class: "card" }, h("h2", {}, "What it would have rewarded"), rows.length ? [
      h("p", { class: "quiet" }, "The start of each session stands in for the rest, and you had none of this feedback then. Reward follows the training's threshold; in target is against that rest."),
      h("ul", { class: "tried" }, rows.map(row))] : h("p", {}, "You have no earlier session with a raw signal yet.")));
    found.scrollIntoView({ block: "nearest" });
  }, fault);
  return [button("Try it on my earlier sessions", run, { id: "try" }), h("div", {}, fault, found)];
}
