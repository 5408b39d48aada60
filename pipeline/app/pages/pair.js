// Two sessions side by side, with the report and the proof.

import { usualTable } from "./bands.js";
import { ask, button, download, fill, h, plainly, saying } from "./dom.js";
import { answerWords, levelWords, signalWords, spanWords, strip, table, when } from "./facts.js";
import { AT_REST, capitalised, clock, percent, withoutVerdict } from "./shared/words.js";

const WORDS = { bisimilar: "The same", "not-bisimilar": "Different", unknown: "Cannot tell" };

const side = (who) => (entry) => h("li", { class: "card" },
  h("h3", {}, h("a", { href: `${who.link}/session/${entry.number}` }, `Session ${entry.number}: ${when(entry.started)}`)),
  h("p", { class: "quiet" }, [entry.activity, entry.protocol || entry.imported, clock(entry.seconds ?? 0), signalWords(entry)].filter(Boolean).join(" \u00b7 ")),
  strip(entry), entry.note && h("p", {}, entry.note));

// Those of the first session and then those of the second, each once.
const eachPart = (rows, numbers) => ["a", "b"].flatMap((key, at) => {
  const own = [...new Map(rows.map((row) => [spanWords(row[key]), row[key]]))];
  return own.map(([span, part]) => [`Session ${numbers[at]}${own.length > 1 ? `, ${span}` : ""}`, part]);
});

function proof(path, [a, b], isProved, entries) {
  const form = entries.every((entry) => entry.has_signal) ? "a neurobisim session" : "the file as it came";
  const said = h("p", { id: "checked", class: "status", role: "status" });
  const check = async () => {
    said.textContent = "Checking\u2026";
    const { valid, reason } = await ask(`${path}/check`);
    said.textContent = valid ? "The proof holds. Both recordings were read again, and it was checked by code that had no part in the verdict." : reason;
  };
  return h("section", {}, h("h2", {}, isProved ? "The report and the proof" : "The report"),
    h("div", { class: "buttons" },
      h("a", { id: "report", class: "button primary", href: `api/${path}/report`, target: "_blank", rel: "noreferrer" }, "Open the report"),
      button("Save the report", saying(() => download(`${path}/report`, `sessions-${a}-and-${b}.html`), said)),
      isProved && [
        button("Check the proof", saying(check, said), { id: "check" }),
        button("Save the proof", saying(() => download(`${path}/witness`, `sessions-${a}-and-${b}-witness.json`), said), { id: "witness" })]),
    said,
    isProved && h("p", { class: "quiet narrow" }, `The proof shows that the levels are the same or differ, and not why. Anyone can check it with neurobisim verify, given the proof and both sessions in this order. Export each from its details, as ${form}.`));
}

export async function showPair(view, who, numbers) {
  const path = `${who.path}/pairs/${numbers.join("/")}`, found = h("div", { "aria-live": "polite" }, h("p", { class: "word" }, "Comparing\u2026"));
  fill(view, h("h1", { tabindex: -1 }, `Sessions ${numbers.join(" and ")}`), found, h("section", {}, h("a", { href: who.link }, "Back to the sessions")));
  try {
    const answer = await ask(path), { verdict, text, parts, aim, entries, is_proved: isProved, is_drawn: isDrawn } = answer;
    const half = (part) => (part ? `${levelWords(aim, part)}, ${spanWords(part)}${part.in_target === null ? "" : `, ${percent(part.in_target)} in target`}` : "None");
    fill(found,
      h("div", { class: "card", id: "verdict" }, h("p", { class: "word" }, answer.is_at_rest ? AT_REST : WORDS[verdict]), h("p", {}, answerWords(answer, withoutVerdict(text)))),
      h("section", {}, h("ul", { class: "cards" }, entries.map(side(who))),
        parts[0]?.a?.features ? usualTable(eachPart(parts, numbers)) : parts.length > 0 && table(["Part", ...numbers.map((number) => `Session ${number}`)], parts.map((row) => [capitalised(row.part), half(row.a), half(row.b)])),
        answer.margin && h("p", { class: "quiet" }, `${answer.margin} A threshold is the way from rest to where a level begins.`)),
      isDrawn && proof(path, numbers, isProved, entries));
  } catch (error) {
    fill(found, h("p", { class: "fault" }, plainly(error.message)));
  }
}
