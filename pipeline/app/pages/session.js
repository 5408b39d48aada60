// One session in the list, with what can be done to it.

import { activityForm } from "./activities.js";
import { ask, button, download, field, fill, h, option, plainly, saying, toast } from "./dom.js";
import { courseWords, headsetName, levelWords, signalWords, spanWords, strip, table, when } from "./facts.js";
import { questions } from "./importing.js";
import { capitalised, clock, percent } from "./shared/words.js";

const TYPING_MS = 400;
const FORMS = { nbs: "neurobisim session (.nbs)", edf: "EDF (.edf)", fif: "MNE (.fif)", csv: "Table (.csv)" };

function exporting(entry, { who, history }) {
  const isWhole = entry.imported && !Object.keys(history().limits.companions).some((suffix) => entry.path.endsWith(suffix));
  const forms = { ...(entry.is_read && entry.has_signal ? FORMS : {}), ...(isWhole ? { original: "The file as it came" } : {}) };
  const form = h("select", { "aria-label": "Form of the export" }, Object.entries(forms).map(([value, label]) => option(value, label)));
  const save = saying(async () => {
    const name = `${history().name}-${entry.started?.slice(0, 10) ?? "undated"}-session-${entry.number}${form.value === "fif" ? "_raw" : ""}.${form.value}`;
    toast(`Exporting session ${entry.number}\u2026`);
    const notes = await download(`${who.path}/sessions/${entry.number}/export/${form.value}`, form.value === "original" ? entry.imported : name);
    toast([`Session ${entry.number} is exported.`, ...notes.map(plainly)].join(" "));
  });
  return form.length > 0 && [form, button("Export", save)];
}

// It is saved as it is typed, so closing the tab loses nothing.
function noteField(entry, shown, { who, history }) {
  const box = h("textarea", { id: `note-${entry.number}`, rows: 2, maxlength: history().limits.note }, shown.textContent);
  let timer = null, turn = Promise.resolve();
  const send = async () => {
    const typed = box.value;
    if (typed === shown.textContent) return;
    const { note } = await ask(`${who.path}/sessions/${entry.number}`, "PATCH", { note: typed.toWellFormed(), was: shown.textContent });
    // The answer also has what another tab wrote meanwhile.
    if (note !== typed) box.value = note + box.value.slice(typed.length);
    shown.textContent = note;
  };
  const save = () => { clearTimeout(timer); turn = turn.then(saying(send)); };
  box.addEventListener("input", () => { clearTimeout(timer); timer = setTimeout(save, TYPING_MS); });
  box.addEventListener("blur", save);
  addEventListener("pagehide", () => box.isConnected && save());
  return field("Note", box);
}

function moving(entry, actions) {
  const name = h("input", { id: `owner-${entry.number}`, required: true, maxlength: 60, list: `people-${entry.number}`, autocomplete: "off" });
  const people = h("datalist", { id: `people-${entry.number}` }), fault = h("p", { class: "fault", role: "alert" });
  const offer = saying(async () => fill(people, [...new Set((await ask("people")).map((one) => one.name))].filter((one) => one !== actions.history().name).map((value) => h("option", { value }))));
  return h("details", { ontoggle: offer }, h("summary", {}, "This session is someone else's"),
    h("form", { onsubmit: saying(() => actions.move(entry, name.value), fault) },
      field("Whose is it?", name, "It goes to their history, and no longer counts in your calibration."), people, fault, h("button", {}, "Move it")));
}

function details(entry, own, actions) {
  const { number, parts, aim, imported, headset, notes } = entry;
  const share = (part) => (part.in_target === null ? "" : percent(part.in_target));
  return h("div", {},
    parts.length > 0 && table(["Part", "When", "Level", "In target"], parts.map((part) => [capitalised(part.part), spanWords(part), levelWords(aim, part), share(part)])),
    headset && h("p", { class: "quiet" }, [`Recorded with ${headsetName(headset)}.`, imported && `Imported from ${imported}.`, ...notes.map(plainly)].filter(Boolean).join(" ")),
    own.field ??= noteField(entry, own.shown, actions),
    activityForm("Activity", () => [number], entry.activity, actions),
    imported && entry.is_read && !entry.lacks.length && h("details", {}, h("summary", {}, "Give its rest, or change its date"), questions(entry, actions, true)),
    moving(entry, actions),
    h("div", { class: "buttons" }, exporting(entry, actions), button("Delete", saying(() => actions.remove(entry)), { id: `delete-${number}` })));
}

export function sessionRow(entry, actions) {
  const { number, started, seconds, protocol, imported, starred, activity } = entry;
  // The note outlives its row, which is made anew whenever the session changes.
  if (!actions.notes.has(number)) actions.notes.set(number, { shown: h("p", { class: "note" }, entry.note) });
  const own = actions.notes.get(number), note = own.shown, head = h("h3", {}, h("a", { href: `${actions.who.link}/session/${number}` }, when(started)));
  if (entry.is_pending) return h("li", { class: "session" }, h("span"), h("div", {}, head, h("p", { class: "quiet" }, `Session ${number}`)), h("div", { class: "how quiet" }, "It is being recorded or read\u2026"));
  const more = h("details", { open: actions.opened.has(number) }, h("summary", { id: `more-${number}` }, "Details, note and export"));
  actions.changes.addEventListener("refresh", () => {
    const now = actions.history().sessions.find((one) => one.number === number);
    if (now && !own.field) note.textContent = now.note;
  });
  const open = () => more.open && more.children.length < 2 && more.append(details(entry, own, actions));
  more.addEventListener("toggle", () => { actions.opened[more.open ? "add" : "delete"](number); open(); });
  open();
  return h("li", { class: "session", id: `session-${number}` },
    h("input", { type: "checkbox", id: `tick-${number}`, "aria-label": `Choose session ${number}`, checked: actions.chosen.has(number), onchange: ({ target }) => actions.choose(entry, target.checked) }),
    h("div", {}, head, h("p", { class: "quiet" }, [`Session ${number}`, activity || protocol || (imported && "imported"), seconds > 0 && clock(seconds)].filter(Boolean).join(" \u00b7 "))),
    h("div", { class: "how" },
      h("p", {}, courseWords(entry)),
      strip(entry), h("p", { class: "quiet" }, signalWords(entry)), note),
    button(starred ? "\u2605" : "\u2606", saying(() => actions.edit(entry, { starred: !starred })),
      { class: "star", id: `star-${number}`, "aria-label": `Star session ${number}`, "aria-pressed": String(starred) }),
    more);
}
