// One session's own page: how it stands to the usual, its curves and its markers.

import { usualTable, withinSession } from "./bands.js";
import { ask, fill, h, plainly } from "./dom.js";
import { courseWords, signalWords, spanWords, table, when } from "./facts.js";
import { clock } from "./shared/words.js";

export async function showSitting(view, who, number) {
  const page = h("div", { "aria-live": "polite" }, h("p", { class: "word" }, "Reading\u2026"));
  fill(view, h("h1", { tabindex: -1 }, `Session ${number}`), page, h("section", {}, h("a", { href: who.link }, "Back to the sessions")));
  try {
    const found = await ask(`${who.path}/sessions/${number}`), { entry, markers = [], parts, standing } = found;
    const facts = [when(entry.started), entry.activity, entry.protocol || entry.imported, entry.seconds > 0 && clock(entry.seconds), signalWords(entry), entry.alpha_peak && `Alpha peak at ${entry.alpha_peak} Hz`];
    const said = [entry.is_pending ? "It is being recorded or read." : courseWords(entry), standing && plainly(standing)].filter(Boolean);
    fill(page,
      h("p", { class: "quiet" }, facts.filter(Boolean).join(" \u00b7 ")),
      said.length > 0 && h("div", { class: "card", id: "standing" }, said.map((text) => h("p", {}, text))),
      entry.note && h("p", { class: "note" }, entry.note),
      entry.is_read && h("section", { id: "bands" }, h("h2", {}, "Over time"), withinSession(found)),
      markers.length > 0 && h("section", { id: "markers" }, h("h2", {}, "Markers"), table(["When", "Name"], markers.map(({ seconds, name }) => [clock(seconds), name]))),
      parts && h("section", {}, h("h2", {}, "Against your usual"), usualTable(parts.map((part) => [spanWords(part), part]))));
  } catch (error) {
    fill(page, h("p", { class: "fault" }, plainly(error.message)));
  }
}
