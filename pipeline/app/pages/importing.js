// Dropping in the recordings of other programs, and asking what they do not say.

import { ask, button, choice, field, fill, h, option, plainly, saying } from "./dom.js";
import { when } from "./facts.js";
import { clock } from "./shared/words.js";

const READING = {
  sfreq: ["Samples a second", { type: "number", min: 0.01, step: "any" }],
  unit: ["The unit of its values", { placeholder: "uV, mV, V or 0.195uV" }],
  board: ["The board that recorded it", { placeholder: "cyton, ganglion, muse-2\u2026" }],
  stream: ["The stream, sheet or variable to read", {}],
  channels: ["The channels that are EEG, with commas between them", {}],
};
const lastChanged = new Map();

const split = (name) => /^(.*?)(\.[^.]*)?$/s.exec(name.toLowerCase()).slice(1);

// A recording's main file first, and then those that belong to it.
function grouped(files, companions) {
  const belongs = (file, main) => split(file.name)[0] === split(main.name)[0] && companions[split(main.name)[1]]?.includes(split(file.name)[1]);
  return files.filter((file) => !files.some((main) => belongs(file, main))).map((main) => [main, ...files.filter((file) => belongs(file, main))]);
}

export function dropZone(view, { who, history, refresh }) {
  const { bytes, companions } = history().limits, limit = `${bytes / 2 ** 30} GiB`, told = h("ul", { id: "imports", "aria-live": "polite" });
  async function send(files) {
    const groups = grouped([...files], companions), lines = groups.map(([main]) => h("li", { class: "quiet" }, `${main.name} is waiting.`));
    fill(told, lines);
    told.scrollIntoView({ block: "nearest" });
    let isAsking = false;
    for (const [at, group] of groups.entries()) {
      const body = new Blob(group), query = new URLSearchParams(group.flatMap((file) => [["name", file.name], ["size", file.size]]));
      lines[at].textContent = `Reading ${group[0].name}\u2026`;
      try {
        if (body.size > bytes) throw new Error(`${group[0].name}: is larger than the limit of ${limit}. Crop it or split it.`);
        await group[0].slice(0, 1).arrayBuffer().catch(() => { throw new Error(`${group[0].name}: is a folder, or cannot be read. Drop the files themselves.`); });
        const entry = await ask(`${who.path}/imports?${query}`, "POST", body);
        lastChanged.set(entry.path, new Date(group[0].lastModified - 1000 * entry.seconds));
        lines[at].textContent = `${group[0].name} is now session ${entry.number}.${entry.lacks.length ? " There is a question about it above." : ""}`;
        isAsking ||= entry.lacks.length > 0;
        await refresh();
      } catch (error) {
        Object.assign(lines[at], { className: "fault", textContent: plainly(error.message) });
      }
    }
    if (isAsking && !told.querySelector(".fault")) view.querySelector(".asking input")?.focus();
  }
  view.addEventListener("dragover", () => view.classList.add("dragging"));
  view.addEventListener("dragleave", () => view.classList.remove("dragging"));
  view.addEventListener("drop", ({ dataTransfer }) => { view.classList.remove("dragging"); send(dataTransfer.files); });
  const chooser = h("input", { id: "files", type: "file", multiple: true, onchange: () => { send(chooser.files); chooser.value = ""; } });
  return h("div", { id: "drop" },
    field("Drop files on this page, or choose them", chooser, `Mind Monitor, muse-lsl, OpenBCI, BrainFlow, EDF, FIF, XDF and more, up to ${limit} each. A copy is kept, and your file stays as it is.`),
    told);
}

function localTime(date) {
  return new Date(date - 60_000 * date.getTimezoneOffset()).toISOString().slice(0, 16);
}

function restQuestion(entry, { history, changes }) {
  const { told, markers } = entry, isMarked = markers.includes(told.span?.replace(/^@/, "")), times = isMarked ? [] : told.span?.split("-") ?? [];
  const now = told.rest === "span" ? (isMarked ? "marked" : "times") : told.rest;
  const answer = (value, label, ...controls) => {
    const own = choice({ name: "rest", value, required: true, checked: value === now }, label), radio = own.firstChild;
    return h("div", { class: "with", oninput: () => { radio.checked = true; } }, own, controls);
  };
  const time = (name, label, value, placeholder) => h("input", { type: "text", name, value, placeholder, "aria-label": label });
  const others = h("select", { name: "other", "aria-label": "The recording of rest" }), other = answer("other", "Another recording:", others);
  const listOthers = (rests) => {
    const found = rests.filter(({ number }) => number !== entry.number), chosen = others.value || told.other;
    const apart = (one) => Math.abs(new Date(one.started) - new Date(entry.started)) || 0;
    fill(others, found.toSorted((a, b) => apart(a) - apart(b)).map((one) => option(one.number, `${one.imported} (${when(one.started)})`, chosen)));
    if (told.other && !found.some(({ number }) => number === told.other)) others.append(option(told.other, `Session ${told.other}`, chosen));
    other.hidden = !others.length;
  };
  listOthers(history().rests);
  changes.addEventListener("refresh", () => others.isConnected && listOthers(history().rests));
  return h("fieldset", {},
    h("legend", {}, `Which part was rest? It lasts ${clock(entry.seconds)}.`),
    h("small", { class: "quiet" }, "Focus is measured from 30 seconds or more of sitting still, in the same sitting."),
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
  if (!values.rest) return told;
  const span = values.rest === "times" ? `${asClock(values.from || "0:00")}-${asClock(values.to)}` : values.rest === "marked" ? values.marked.replace(/^(?=[\d.]+$)/, "@") : "";
  return { ...told, rest: span ? "span" : values.rest, span, other: values.rest === "other" ? Number(values.other) : null };
}

export function questions(entry, actions, isChange = false) {
  const fault = h("p", { class: "fault", role: "alert" }), lacks = isChange ? ["date", !entry.has_own_rest && "rest"] : entry.lacks;
  const known = entry.started ? new Date(entry.started) : lastChanged.get(entry.path), shownDate = known && localTime(known);
  const save = h("button", { class: "primary" }, "Save");
  const alike = () => actions.history().lacking.filter((one) => one.number !== entry.number && one.lacks.includes("rest"));
  const forAll = choice({ type: "checkbox" }, "The other recordings asked about here have their rest in the same place");
  const offerAll = () => { forAll.hidden = isChange || !alike().length || !["times", "marked"].includes(new FormData(form).get("rest")); };
  forAll.hidden = true;
  const submit = async () => {
    save.textContent = "Reading\u2026";
    try {
      const told = toldIn(form, entry, shownDate), tell = (one, own) => ask(`${actions.who.path}/sessions/${one.number}/told`, "PUT", own);
      await tell(entry, told);
      // One that it does not fit goes on asking.
      for (const one of forAll.firstChild.checked && told.rest === "span" ? alike() : []) {
        await tell(one, { ...one.told, rest: told.rest, span: told.span }).catch(() => {});
      }
    } finally {
      save.textContent = "Save";
    }
    await actions.refresh();
    if (!form.isConnected) (document.querySelector(".asking input") ?? document.getElementById(`more-${entry.number}`))?.focus();
    else if (!entry.is_read) throw new Error("It still cannot be read.");
  };
  const form = h("form", { onsubmit: saying(submit, fault), oninput: offerAll },
    !entry.is_read && h("p", {}, plainly(entry.unjudged)),
    lacks.filter((name) => name in READING).map((name) => field(READING[name][0], h("input", { name, value: entry.told[name], ...READING[name][1] }))),
    lacks.includes("allow_truncated") && choice({ type: "checkbox", name: "allow_truncated" }, "Read what remains of it"),
    lacks.includes("rest") && [restQuestion(entry, actions), forAll],
    lacks.includes("date") && field("When did it begin?", h("input", { type: "datetime-local", name: "started", required: true, value: shownDate }),
      !entry.started && `The file does not say.${known ? " This is a guess, from when it was last changed." : ""}`),
    fault,
    h("div", { class: "buttons" }, save, !isChange && button("Delete it", saying(() => actions.remove(entry)))));
  return form;
}
