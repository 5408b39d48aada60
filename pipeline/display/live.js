// Whatever comes from the session goes in through textContent, so it stays text.

import { clock, drawCourse, drawHead, drawTraces } from "./drawing.js";

const POLL_MS = 100, SIGNAL_MS = 200, RETRY_MS = 1000, SAME_CLICK_MS = 700, MARKER_MS = 5000;
const SHOWN_CELLS = 120;
const STAGES = ["fit", "calibrate", "train", "summary"];
const WORDS = { "+": "Focused", 0: "Neutral", "-": "Unfocused" };
const GUIDES = {
  fit: "Put the headset on, and move hair aside until every electrode is a blue circle. Blink: the front traces should jump.",
  calibrate: "This teaches neurobisim what is usual for you. There is no feedback yet, so just follow the instruction.",
  train: "The disc is bright while you are focused, and dim while you are not. Keep your face loose and your body still.",
};
const byId = (id) => document.getElementById(id);
const percent = (share) => `${Math.round(100 * share)}%`;
const remembered = (key) => JSON.parse(localStorage.getItem(key));
const remember = (key, value) => localStorage.setItem(key, JSON.stringify(value));
const ask = async (path, wait = 2000) => (await fetch(path, wait ? { signal: AbortSignal.timeout(wait) } : {})).json();
const post = (path, body = {}, signal) => fetch(path, { method: "POST", body: JSON.stringify(body), signal });

let state = null, sound = null, lastMarker = "", lastMarkAt = -Infinity;

function say(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

// A list is rebuilt only when it changes, so that it keeps its place and a screen reader does not start again.
function fill(id, tag, items, dress) {
  const key = JSON.stringify(items);
  if (byId(id).shows === key) return;
  byId(id).shows = key;
  byId(id).replaceChildren(...items.map((item) => {
    const node = document.createElement(tag);
    dress(node, item);
    return node;
  }));
}

const asText = (node, text) => { node.textContent = text; };
const asRow = (node, cells) => node.append(...cells.map((text) => Object.assign(document.createElement("td"), { textContent: text })));

// 220, 330 and 440 Hz at the three levels, and a glide between them.
const pitch = (brightness) => 330 + (110 * (brightness - 0.5)) / (brightness < 0.5 ? 0.3 : 0.5);

function showFeedback({ cell, word, brightness }) {
  byId("lamp").style.opacity = brightness;
  say("symbol", cell === "-" ? "\u2212" : cell === "." ? "" : cell ?? "");
  say("word", word);
  if (!sound) return;
  const audible = remembered("tone") && cell in WORDS;
  sound.gain.gain.setTargetAtTime(audible ? 0.08 * brightness : 0, sound.context.currentTime, 0.08);
  if (audible) sound.oscillator.frequency.setTargetAtTime(pitch(brightness), sound.context.currentTime, 0.08);
}

function showAlert(text) {
  byId("alert").hidden = !text;
  say("alert", text ?? "");
}

function showStage(stage) {
  document.body.dataset.stage = stage;
  STAGES.forEach((name, index) => byId("stages").children[index].setAttribute("aria-current", name === stage ? "step" : "false"));
  if (!state?.offer || stage === "lost") say("guide", GUIDES[stage] ?? "");
  for (const id of ["stop", "mark", "marker-name"]) byId(id).disabled = stage === "summary";
}

function showElectrodes(electrodes) {
  drawHead(byId("head"), electrodes);
  fill("electrodes", "li", electrodes, (node, { name, advice, good }) => {
    node.textContent = `${name} ${advice}`;
    node.className = good ? "" : "poor";
  });
}

function showMarkers(markers) {
  fill("markers", "li", markers.toSorted((a, b) => b.seconds - a.seconds).map(({ seconds, name }) => `${clock(seconds)} ${name}`), asText);
}

function showRunning() {
  const { phase, cells, feedback } = state;
  const lost = state.gaps ? `, ${state.lost_seconds.toFixed(1)} s lost` : "";
  say("status", state.status === "running" ? `Recording ${clock(state.seconds)} from ${state.board}${lost}` : `${state.board}: nothing is saved yet`);
  showAlert(state.alert);
  showFeedback(feedback);
  byId("start").hidden = !state.waiting;
  fill("offer", "button", Object.entries(state.offer ?? {}), (node, [choice, label]) => {
    node.textContent = label;
    node.addEventListener("click", () => post(`api/choose/${choice}`).catch(() => {}));
  });
  const hasFailed = state.offer && !state.offer.go;
  document.body.classList.toggle("offering", Boolean(state.offer));
  if (state.offer) say("guide", state.calibration);
  say("cue", hasFailed ? "There is no feedback with this calibration" : phase?.cue ?? (state.stage === "fit" ? "Fit the headset" : ""));
  say("remaining", phase ? clock(Math.ceil(phase.remaining)) : state.stage === "train" ? clock(state.seconds) : "");
  say("count", phase ? `left in phase ${phase.number} of ${phase.count}` : state.stage === "train" ? "so far" : "");
  const step = cells.length > 1 ? cells[1].seconds - cells[0].seconds : 1;
  const points = (feedback.on ? cells : []).map((cell) => ({ ...cell, start: cell.session_seconds, end: cell.session_seconds + step }));
  const from = points[0]?.start ?? state.seconds;
  drawCourse(byId("curve"), points, [from, from + SHOWN_CELLS * step], state.markers, state.reference?.session_seconds);
  showElectrodes(state.electrodes);
  if (JSON.stringify(state.markers.at(-1)) !== lastMarker) {
    lastMarker = JSON.stringify(state.markers.at(-1));
    ask("api/markers").then(showMarkers, () => { lastMarker = ""; });
  }
}

function showSummary({ seconds, start, end, cells, focus, shares, seconds_at, usable, phases, markers, path, error, unjudged, failed = [] }) {
  say("status", error ? "Stopped" : `Ended after ${clock(seconds)}`);
  showAlert(error);
  document.body.classList.remove("offering");
  showFeedback({ cell: null, word: "", brightness: 0.5 });
  showElectrodes([]);
  showMarkers(markers);
  say("headline", shares ? `You were focused for ${percent(shares["+"])} of the usable time.` : unjudged ? "There is no score." : "There is nothing to sum up.");
  const quality = usable === null ? "" : `The signal was usable for ${percent(usable)} of the ${clock(end - start)} that were measured${start ? `, from ${clock(start)} on` : ""}${failed.length ? `, but without ${failed.join(", ")}` : ""}.`;
  say("usable", [unjudged, quality].filter(Boolean).join(" "));
  const step = (end - start) / focus.length;
  const points = focus.map((value, at) => ({ start: start + at * step, end: start + (at + 1) * step, focus: value, cell: cells[at] }));
  drawCourse(byId("whole"), points, [0, seconds], markers, state.reference?.session_seconds);
  fill("levels", "tr", shares ? ["+", "0", "-"].map((level) => [WORDS[level], clock(seconds_at[level]), percent(shares[level])]) : [], asRow);
  byId("phase-table").hidden = !phases.length;
  fill("phases", "tr", phases.map((phase) => [
    phase.name, clock(phase.start), clock(phase.seconds), phase.shares ? percent(phase.shares["+"]) : "", phase.usable === null ? "" : percent(phase.usable),
  ]), asRow);
  say("path", path ? `Saved in ${path}` : "");
}

const RULE_WORDS = { open: "So far so good", refines: "Kept", "does-not-refine": "Broken", unknown: "Unknown" };

function show(next) {
  if (next.id !== state?.id) {
    lastMarker = "";
    if (!next.summary) {
      localStorage.removeItem("ended");
      ask("api/summary", 0).then((last) => last.summary && show(last), () => {});
    }
  } else if (state.summary && !next.summary) return;
  if (next.summary && !(state?.summary && state.id === next.id)) remember("ended", next);
  state = next;
  showStage(state.stage);
  for (const name of ["reference", "calibration"]) byId(`${name}-box`).hidden = !state[name];
  say("reference", [state.reference?.text, state.reference?.where].filter(Boolean).join(" "));
  byId("rules-box").hidden = !state.rules?.length;
  fill("rules", "li", (state.rules ?? []).map(({ rule, verdict, reason }) => `${RULE_WORDS[verdict]}: ${rule}.${verdict === "open" ? "" : ` ${reason}`}`), asText);
  say("calibration", state.calibration ?? "");
  const notices = state.notices.map(({ seconds, text }) => `${clock(seconds)} ${text}`);
  fill("notices", "li", [...notices.toReversed(), ...state.notes], asText);
  say("notice", state.notices.findLast(({ text, seconds }) => state.seconds - seconds < 15 && !text.startsWith(state.phase?.cue ?? "\0"))?.text ?? "");
  if (state.summary) showSummary(state.summary);
  else showRunning();
}

function showLost() {
  showStage("lost");
  say("status", "Not connected");
  showAlert("The session has stopped answering. Look at the terminal: all that was recorded is in its file.");
  showFeedback({ cell: null, word: "no signal", brightness: 0.5 });
  showElectrodes([]);
  fill("offer", "button", [], asText);
  for (const id of ["cue", "remaining", "count", "notice"]) say(id, "");
}

// It goes on after the end, so that the tab finds the next session on this port.
async function poll() {
  try {
    show(await ask("api/state"));
    setTimeout(poll, state.summary ? RETRY_MS : POLL_MS);
  } catch {
    const ended = state?.summary ? state : state ? null : remembered("ended");
    if (ended) show(ended);
    else showLost();
    setTimeout(poll, RETRY_MS);
  }
}

async function pollSignal() {
  if (state && document.body.dataset.stage in GUIDES && !document.hidden && !remembered("plain")) {
    const { traces, bands } = await ask("api/signal").catch(() => ({ traces: [], bands: {} }));
    byId("signal-box").hidden = !traces.length || Boolean(state.alert);
    drawTraces(byId("traces"), traces, state.electrodes);
    for (const meter of document.querySelectorAll("meter")) {
      const power = bands[meter.id];
      meter.value = power ? Math.log10(power) : meter.min;
      meter.nextElementSibling.textContent = power ? power.toFixed(power < 10 ? 1 : 0) : "";
    }
  }
  setTimeout(pollSignal, SIGNAL_MS);
}

// A browser lets sound begin only after a click or a key.
function wakeSound() {
  if (!remembered("tone")) return;
  if (!sound) {
    const context = new AudioContext();
    sound = { context, oscillator: new OscillatorNode(context), gain: new GainNode(context, { gain: 0 }) };
    sound.oscillator.connect(sound.gain).connect(context.destination);
    sound.oscillator.start();
  }
  sound.context.resume();
}

for (const name of ["tone", "plain"]) {
  const apply = () => {
    byId(name).setAttribute("aria-pressed", String(Boolean(remembered(name))));
    document.body.classList.toggle(name, Boolean(remembered(name)));
  };
  byId(name).addEventListener("click", () => { remember(name, !remembered(name)); apply(); });
  apply();
}
for (const kind of ["click", "keydown"]) addEventListener(kind, wakeSound);
wakeSound();

// One that fails goes back into the box, unless the next is being typed there.
async function sendMarker(name) {
  let cause = "The session did not answer.";
  try {
    const answer = await post("api/marker", { name: name || "mark" }, AbortSignal.timeout(MARKER_MS));
    if (answer.ok) return say("marker-fault", "");
    cause = (await answer.json()).error;
  } catch {}
  say("marker-fault", `The marker "${name || "mark"}" was not saved. ${cause}`);
  byId("marker-name").value ||= name;
}

byId("marker-form").addEventListener("submit", (event) => {
  event.preventDefault();
  const name = byId("marker-name").value.trim();
  if (!name && event.timeStamp - lastMarkAt < SAME_CLICK_MS) return;
  lastMarkAt = event.timeStamp;
  byId("marker-name").value = "";
  sendMarker(name);
});
byId("start").addEventListener("click", () => post("api/start").catch(() => {}));
byId("stop").addEventListener("click", () => byId("confirm").showModal());
byId("really-stop").addEventListener("click", () => post("api/stop").catch(() => {}));

navigator.serviceWorker?.register("offline.js").catch(() => {});
poll();
pollSignal();
