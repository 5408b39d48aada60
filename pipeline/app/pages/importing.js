// Asking what an imported recording does not say.

import { ask, button, choice, field, fill, h, option, plainly, saying, toast } from "./dom.js";
import { when } from "./facts.js";
import { clock } from "./shared/words.js";

const READING = {
  sfreq: ["Samples a second", { type: "number", min: 0.01, step: "any" }],
  unit: ["The unit of its values", { placeholder: "uV, mV, V or 0.195uV" }],
  board: ["The board that recorded it", { placeholder: "cyton, ganglion, muse-2\u2026" }],
  stream: ["The stream, sheet or variable to read", {}],
  channels: ["The channels that are EEG, with commas between them", {}],
};
export const lastChanged = new Map();

function localTime(date) {
  return new Date(date - 60_000 * date.getTimezoneOffset()).toISOString().slice(0, 16);
}

function restQuestion(entry, { history, changes }) {
  const { told, markers } = entry, isMarked = markers.includes(told.span?.replace(/^@/, "")), times = isMarked ? [] : told.span?.split("-") ?? [];
  const now = told.rest === "span" ? (isMarked ? "marked" : "times") : told.rest;
  const answer = (value, label, ...controls) => {
    const own = choice({ name: "rest", value, checked: value === now }, label), radio = own.firstChild;
    return h("div", { class: "with", oninput: () => { radio.checked = true; } }, own, controls);
  };
  const time = (name, label, value, placeholder) => h("input", { type: "text", name, value, placeholder, "aria-label": label });
  const others = h("select", { name: "other", "aria-label": "The recording of rest" }), other = answer("other", "Another recording:", others);
  let listed = null;
  const listOthers = (rests) => {
    const found = rests.filter(({ number }) => number !== entry.number), key = found.map(({ number }) => number).join();
    if (key === listed) return;
    listed = key; // a choice that was made before another file came is no choice among these
    const chosen = told.other ?? (found.length === 1 ? found[0].number : "");
    const apart = (one) => Math.abs(new Date(one.started) - new Date(entry.started)) || 0;
    fill(others, found.length > 1 && option("", "Choose\u2026", chosen),
      found.toSorted((a, b) => apart(a) - apart(b)).map((one) => option(one.number, `${one.imported} (${when(one.started)})`, chosen)));
    if (told.other && !found.some(({ number }) => number === told.other)) others.append(option(told.other, `Session ${told.other}`, chosen));
    other.hidden = !others.length;
  };
  listOthers(history().rests);
  changes.addEventListener("refresh", () => others.isConnected && listOthers(history().rests));
  return h("fieldset", {},
    h("legend", {}, `Which part was rest? It lasts ${clock(entry.seconds)}.`),
    h("small", { class: "quiet" }, "You need not say. With 30 seconds or more of sitting still, focus is measured from that, and two sessions can be compared at once."),
    markers.length > 0 && answer("marked", "The part marked", h("select", { name: "marked", "aria-label": "The marker" }, markers.map((name) => option(name, name, told.span?.replace(/^@/, "") ?? markers.find((one) => /rest|base/i.test(one)))))),
    answer("times", "From", time("from", "Rest from, in minutes and seconds", times[0], "0:00"), "to", time("to", "Rest to, in minutes and seconds", times[1], "m:ss")),
    other, answer("all", "All of it is rest"), answer("none", "There was no rest"));
}

// A bare number could be minutes or seconds.
function asClock(text) {
  if (!/^\d+(:[0-5]\d){1,2}$/.test(text.trim())) throw new Error("Write when the rest began and ended as minutes and seconds, such as 1:30.");
  return text.trim();
}

function toldIn(form, entry, shownDate) {
  const values = Object.fromEntries(new FormData(form)), told = { ...entry.told };
  for (const name of Object.keys(READING).filter((one) => values[one])) {
    told[name] = name === "sfreq" ? Number(values[name]) : name === "channels" ? values[name].split(",").map((one) => one.trim()) : values[name];
  }
  if (values.allow_truncated) told.allow_truncated = true;
  if (values.started && (values.started !== shownDate || !entry.started)) told.started = values.started;
  if (!values.rest || (values.rest === "other" && told.rest === "other" && !told.other && !values.other)) return told;
  if (values.rest === "other" && !values.other) throw new Error("Choose which recording is its rest.");
  const span = values.rest === "times" ? `${asClock(values.from || "0:00")}-${asClock(values.to)}` : values.rest === "marked" ? values.marked.replace(/^(?=[\d.]+$)/, "@") : "";
  return { ...told, rest: span ? "span" : values.rest, span, other: values.rest === "other" ? Number(values.other) : null };
}

export function questions(entry, actions, isChange = false) {
  const fault = h("p", { class: "fault", role: "alert" }), lacks = isChange ? ["date", !entry.has_own_rest && "rest"] : entry.lacks;
  const known = entry.started ? new Date(entry.started) : lastChanged.get(entry.path), shownDate = known && localTime(known);
  const save = h("button", { class: "primary" }, "Save");
  const alike = () => actions.history().rests.filter((one) => one.number !== entry.number && !one.told.rest && one.activity === entry.activity);
  const forAll = choice({ type: "checkbox" }, `The other imports${entry.activity ? ` of ${entry.activity}` : ""} that have no rest yet have it in the same place`);
  const offerAll = () => { forAll.hidden = !alike().length || !["times", "marked"].includes(new FormData(form).get("rest")); };
  forAll.hidden = true;
  const submit = async () => {
    save.textContent = "Reading\u2026";
    try {
      const told = toldIn(form, entry, shownDate), tell = (one, own) => ask(`${actions.who.path}/sessions/${one.number}/told`, "PUT", own);
      await tell(entry, told);
      const others = forAll.firstChild.checked && told.rest === "span" ? alike() : [], unfit = [];
      for (const one of others) await tell(one, { ...one.told, rest: told.rest, span: told.span }).catch(() => unfit.push(one.imported));
      if (others.length) toast(`${others.length - unfit.length} of ${others.length} others now have that rest.${unfit.length ? ` It does not fit ${unfit.join(", ")}.` : ""}`);
    } finally {
      save.textContent = "Save";
    }
    await actions.refresh();
    if (!form.isConnected && document.activeElement !== document.body) return;
    if (!form.isConnected) (document.querySelector(".asking input") ?? document.getElementById(`more-${entry.number}`))?.focus();
    else if (!entry.is_read) throw new Error("It still cannot be read.");
  };
  const form = h("form", { onsubmit: saying(submit, fault), oninput: offerAll },
    !entry.is_read && h("p", {}, plainly(entry.unjudged)),
    lacks.filter((name) => name in READING).map((name) => field(READING[name][0], h("input", { name, value: entry.told[name], ...READING[name][1] }))),
    lacks.includes("allow_truncated") && choice({ type: "checkbox", name: "allow_truncated" }, "Read what remains of it"),
    lacks.includes("rest") && [restQuestion(entry, actions), forAll],
    lacks.includes("date") && field("When did it begin?", h("input", { type: "datetime-local", name: "started", required: true, value: shownDate }),
      !entry.started && `The file does not say, or has a date that is still to come.${known ? " This is a guess, from when it was last changed." : ""}`),
    fault,
    h("div", { class: "buttons" }, save, !isChange && button("Delete it", saying(() => actions.remove(entry)))));
  return form;
}
