// Dropping in the recordings of other programs, or whole folders of them.

import { activityForm } from "./activities.js";
import { GONE, ask, field, fill, h, plainly, saying } from "./dom.js";
import { plural } from "./facts.js";
import { lastChanged } from "./importing.js";

const SHOWN_LINES = 5, EVENTS = /_events\.[ct]sv$/;

// The names of the files that are yet to be sent, by history. A browser cannot hand them to the next page.
const WAITING = {};
addEventListener("beforeunload", (event) => Object.values(WAITING).some((names) => names.length) && event.preventDefault());
const split = (name) => /^(.*?)(\.[^.]*)?$/s.exec(name.toLowerCase()).slice(1);

// Each is a file with the path of its folder, if that was dropped.
async function filesIn(entry, folder = "") {
  if (entry.isFile) return [{ file: await new Promise((...outcomes) => entry.file(...outcomes)), folder }];
  const reader = entry.createReader(), found = [];
  for (let some; (some = await new Promise((...outcomes) => reader.readEntries(...outcomes))).length;) {
    for (const one of some) found.push(...await filesIn(one, `${folder}/${entry.name}`));
  }
  return found;
}

async function dropped({ items, files }) {
  const entries = [...items].map((item) => item.webkitGetAsEntry?.()).filter(Boolean), loose = chosen(files);
  return entries.some((entry) => entry.isDirectory) ? (await Promise.all(entries.map((entry) => filesIn(entry)))).flat() : loose;
}

const chosen = (files) => [...files].map((file) => ({ file, folder: file.webkitRelativePath.split("/").slice(0, -1).join("/") }));

// A recording's main file first, and then those that belong to it. What else lies in a folder is passed over.
function grouped(found, { companions, suffixes }) {
  const isPart = (name, main) => split(name)[0] === split(main)[0] && companions[split(main)[1]]?.includes(split(name)[1]);
  const isEventsOf = (name, main) => EVENTS.test(name) && name.replace(EVENTS, "") === main.split(".")[0].replace(/_eeg$/, "");
  const belongs = (one, main) => one.folder === main.folder && (isPart(one.file.name, main.file.name) || isEventsOf(one.file.name, main.file.name));
  const isRecording = ({ file, folder }) => !folder
    || (!/(^|\/)(\.|__MACOSX)|_events\.[ct]sv$/.test(`${folder}/${file.name}`) && suffixes.includes(split(file.name.replace(/\.gz$/i, ""))[1]));
  return found.filter((one) => isRecording(one) && !found.some((main) => belongs(one, main)))
    .toSorted((a, b) => a.file.name.localeCompare(b.file.name, undefined, { numeric: true }))
    .map((main) => ({ folder: main.folder.split("/").at(-1), files: [main, ...found.filter((one) => belongs(one, main))].map(({ file }) => file) }));
}

export function dropZone(view, actions) {
  const { who, history, refresh } = actions, { limits } = history(), limit = `${limits.bytes / 2 ** 30} GiB`;
  const told = h("ul", { id: "imports", "aria-live": "polite" }), naming = h("div", { id: "naming" });  const ofWaiting = `waiting:${who.path}`, waiting = WAITING[who.path] ??= [], cut = waiting.length ? [] : JSON.parse(sessionStorage.getItem(ofWaiting)) ?? [];
  if (cut.length) told.append(h("li", { class: "fault" }, `The page was closed with ${plural(cut.length, "file")} still waiting: ${cut.join(", ")}. Drop them again; any that did arrive is not added twice.`));
  sessionStorage.setItem(ofWaiting, JSON.stringify(waiting));

  async function sendOne({ folder, files: [main, ...more] }) {
    const body = new Blob([main, ...more]), query = new URLSearchParams([main, ...more].flatMap((file) => [["name", file.name], ["size", file.size]]));
    query.set("activity", [...folder].slice(0, limits.activity).join(""));
    if (body.size > limits.bytes) throw new Error(`${main.name}: is larger than the limit of ${limit}. Crop it or split it.`);
    await main.slice(0, 1).arrayBuffer().catch(() => { throw new Error(`${main.name}: cannot be read.`); });
    const entry = await ask(`${who.path}/imports?${query}`, "POST", body);
    lastChanged.set(entry.path, new Date(main.lastModified - 1000 * entry.seconds));
    return entry;
  }
  async function send(found) {
    const groups = grouped(found, limits), added = [], cutOff = [], status = h("li", { class: "quiet" });
    fill(told, status);
    fill(naming);
    actions.importing += 1;
    waiting.push(...groups.map(({ files }) => files[0].name));
    for (const [at, group] of groups.entries()) {
      sessionStorage.setItem(ofWaiting, JSON.stringify([...cutOff, ...waiting]));
      status.textContent = `Reading ${group.files[0].name} (${at + 1} of ${groups.length})\u2026`;
      try {
        const entry = await sendOne(group);
        added.push(entry);
        if (groups.length <= SHOWN_LINES) status.before(h("li", { class: "quiet" }, `${entry.imported} is now session ${entry.number}.`));
        await refresh().catch(() => {});
      } catch (error) {
        if (error.message === GONE) cutOff.push(group.files[0].name);
        status.before(h("li", { class: "fault" }, plainly(error.message)));
      }
      waiting.splice(waiting.indexOf(group.files[0].name), 1);
    }
    sessionStorage.setItem(ofWaiting, JSON.stringify([...cutOff, ...waiting]));
    actions.importing -= 1;
    status.textContent = groups.length ? `${plural(added.length, "session")} added.` : "No recording was found there.";
    status.hidden = groups.length > 0 && groups.length <= SHOWN_LINES;
    fill(naming, [...Map.groupBy(added, (entry) => entry.activity)].map(([offer, entries]) => {
      const whose = entries.length > 1 ? `these ${entries.length}` : `session ${entries[0].number}`;
      return activityForm(offer ? `The activity of ${whose} is the folder's name, unless you change it` : `The activity of ${whose}, if you like`, () => entries.map(({ number }) => number), offer, actions);
    }));
    await refresh();
    if (added.some((entry) => entry.lacks.length) && !told.querySelector(".fault")) view.querySelector(".asking input")?.focus();
  }
  view.addEventListener("dragover", () => view.classList.add("dragging"));
  view.addEventListener("dragleave", () => view.classList.remove("dragging"));
  view.addEventListener("drop", saying(async ({ dataTransfer }) => { view.classList.remove("dragging"); await send(await dropped(dataTransfer)); }));
  const chooser = (id, more) => h("input", { id, type: "file", ...more, onchange: saying(({ target }) => {
    const found = chosen(target.files);
    target.value = "";
    return send(found);
  }) });
  return h("div", { id: "drop" },
    h("div", { class: "cards" },
      field("Drop files on this page, or choose them", chooser("files", { multiple: true })),
      field("Or a folder, with one inside it for each activity", chooser("folder", { webkitdirectory: true }))),
    h("small", { class: "quiet" }, `Mind Monitor, muse-lsl, OpenBCI, BrainFlow, EDF, FIF, XDF and more, up to ${limit} each. A copy is kept, and your file stays as it is.`),
    told, naming);
}
