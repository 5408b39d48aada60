// What the person was doing in each session, and which of those activities they train toward.

import { ask, button, field, h, option, saying } from "./dom.js";

export const NO_ACTIVITY = "No activity";

export const named = (history) => history.activities.map(([name]) => name).filter(Boolean);

// `numbers` gives the sessions, at the moment of saving.
export function activityForm(label, numbers, value, { who, history, refresh }) {
  const box = h("input", { name: "activity", value, list: "activities", maxlength: history().limits.activity, autocomplete: "off", placeholder: "meditation, reading\u2026" });
  const said = h("span", { class: "quiet status", role: "status" });
  const save = async () => {
    await ask(`${who.path}/activity`, "PUT", { numbers: numbers(), activity: box.value.toWellFormed() });
    said.textContent = "Saved.";
    await refresh();
  };
  return h("form", { class: "with naming", onsubmit: saying(save, said), oninput: () => said.replaceChildren() },
    h("label", {}, label, " ", box), h("button", {}, "Save the activity"), said);
}

export function activityTabs(history, shown, show) {
  return history.activities.length > 1 && history.activities.map(([name, count], at) =>
    button(`${name || NO_ACTIVITY} (${count})`, () => show(name), { id: `activity-${at}`, "aria-pressed": String(name === shown) }));
}

export function aimForm({ who, history, refresh }) {
  const names = named(history()), { target = "", zero = "" } = history().aim ?? {}, fault = h("p", { class: "fault", role: "alert" });
  if (names.length < 2 && !target) return h("p", {}, "Once your sessions have two activities, you can choose one to train toward, and another to measure it from.");
  const select = (name, value) => h("select", { name, id: name }, option("", "None", value), [...new Set([...names, value])].filter(Boolean).map((one) => option(one, one, value)));
  const save = async () => {
    await ask(`${who.path}/aim`, "PUT", Object.fromEntries(new FormData(form)));
    await refresh();
  };
  const form = h("form", { class: "narrow", onsubmit: saying(save, fault) },
    h("div", { class: "cards" }, field("The activity to train toward", select("target", target)), field("Its zero, which it is measured from", select("zero", zero))),
    fault, h("button", { id: "choose-target" }, "Save the target"));
  return form;
}
