// Whatever comes from the session goes in through textContent, so it stays text.

import { drawCourse, drawHead, drawTraces } from "./drawing.js";
import { mediaIn } from "./media.js";
import { soundIn, speak } from "./sound.js";
import { soundCheck } from "./sound-check.js";
import { AT_REST, LEVELS, VERDICTS, briefly, capitalised, clock, ofBand, percent, withoutFlags } from "./words.js";

const POLL_MS = 100, SIGNAL_MS = 200, RETRY_MS = 1000, SAME_CLICK_MS = 700, MARKER_MS = 5000;
const SHOWN_CELLS = 120, REMIND_S = 30;
const STAGES = ["fit", "calibrate", "train", "summary"];
const IS_IN_APP = location.pathname !== "/";
const GUIDES = {
  fit: "Put the headset on, and move hair aside until every electrode is a blue circle. Blink: the front traces should jump.",
  calibrate: "This teaches neurobisim what is usual for you. There is no feedback yet, so just follow the instruction.",
  train: "The disc is bright while you are focused, and dim while you are not. Keep your face loose and your body still.",
};
const MADE_UP = "The simulator makes up this signal, so there is nothing to put on. Press Start to watch a session.";
const BY_EAR = "The chord swells while you are focused, and rain takes its place while you are not. Keep your face loose.";
const ADAPTING = "The threshold of reward follows you, so a reward means better than just now. The curve shows how you stand to your rest.";
const PAUSED = "The clock has stopped, and nothing counts until you go on. Press P, or the button above.";
const UNFED = "There is no feedback now.";
const byId = (id) => document.getElementById(id);
const remembered = (key) => JSON.parse(localStorage.getItem(key));
const remember = (key, value) => localStorage.setItem(key, JSON.stringify(value));
const ask = async (path, wait = 2000) => (await fetch(path, wait ? { signal: AbortSignal.timeout(wait) } : {})).json();
const post = (path, body = {}, signal) => fetch(path, { method: "POST", body: JSON.stringify(body), signal });

const LEGEND = byId("legend").textContent;
const OF_FILES = /^The (target|threshold) of /;

let state = null, lastMarker = "", lastMarkAt = -Infinity;
let context = null, sound = null, lastCue = null, soundChoice = null, wakeLock = null, heldLevel = null;

const worded = (text) => [state?.trains_band && ofBand, IS_IN_APP && withoutFlags].reduce((own, change) => (change ? change(own) : own), text);
const hasSound = () => soundChoice ?? Boolean(state?.sound || remembered("tone"));
const isAudible = () => hasSound() && context?.state === "running";
const media = mediaIn(byId("player"), byId("media-files"), byId("media-fault"), () => showSound());
const volume = () => (hasSound() ? byId("volume").value / 100 : 0);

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

function showFeedback({ cell, word, brightness }) {
  byId("lamp").style.opacity = brightness;
  say("symbol", cell === "-" ? "\u2212" : cell === "." ? "" : cell ?? "");
  say("word", worded(word));
  const level = cell in LEVELS ? (brightness - 0.2) / 0.8 : null;
  sound?.follow(heldLevel ?? (media.isChosen() ? null : level));
  media.follow(level, document.body.dataset.stage === "train" && state.feedback.on, byId("volume").value / 100);
}

// The session that has had a phase of training. For a moment after its last one it has no phase, and no summary yet.
let trainedIn = null, outageFrom = null;

// What someone with closed eyes must be told, once: a tune, and words.
function cueOf({ id, summary, alert, outage, seconds, offer, phase, stage, status, waiting, paused }) {
  if (summary) return ["end", "The session is over. You can open your eyes."];
  if (paused) return ["pause", "Paused."];
  if (alert) return ["trouble", "There is no signal. Check the headset."];
  if (outage) return ["trouble", outage, Math.floor((seconds - (outageFrom ??= seconds)) / REMIND_S)];
  outageFrom = null;
  if (offer) return ["trouble", "Look at the screen, and choose how to go on."];
  if (phase?.kind === "train") trainedIn = id;
  if (phase) return [phase.kind, phase.cue, phase.number];
  return stage === "train" && status === "running" && !waiting && trainedIn !== id ? ["train", "The training begins."] : null;
}

function announce(cue) {
  if (JSON.stringify(cue) === lastCue || (cue && !isAudible())) return;
  lastCue = JSON.stringify(cue);
  if (cue) setTimeout(() => speak(cue[1], volume()), 1000 * sound.chime(cue[0]));
  document.body.dataset.cue = cue?.[0] ?? "";
}

function showSound() {
  byId("tone").setAttribute("aria-pressed", String(hasSound()));
  byId("volume").hidden = !(hasSound() || media.isChosen());
  byId("muted").hidden = !hasSound() || isAudible() || !state || Boolean(state.summary) || state.waiting;
  byId("sound-check").hidden = !(hasSound() && state?.waiting);
  sound?.setVolume(volume());
}

function showAlert(text) {
  byId("alert").hidden = !text;
  say("alert", text ?? "");
}

function showStage(stage) {
  document.body.dataset.stage = stage;
  STAGES.forEach((name, index) => byId("stages").children[index].setAttribute("aria-current", name === stage ? "step" : "false"));
  const isUnfed = stage === "train" && !state.feedback.on;
  document.body.classList.toggle("unfed", isUnfed);
  const ofTraining = () => (isUnfed ? UNFED : state.adapts ? ADAPTING : media.isChosen() ? "" : state.sound ? BY_EAR : GUIDES.train);
  const guide = stage === "lost" ? "" : state.paused ? PAUSED : stage === "train" ? ofTraining() : stage === "fit" && state.board === "simulator" ? MADE_UP : GUIDES[stage] ?? "";
  if (!state?.offer || stage === "lost") say("guide", worded(guide));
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
  const isMadeUp = state.board === "simulator", board = isMadeUp ? "the simulator" : state.headset ?? state.board;
  const pace = state.speed === 1 ? "" : state.speed ? `, at ${state.speed} times the real speed` : ", as fast as it can go";
  say("status", { running: `Recording ${clock(state.seconds)} from ${board}${pace}${lost}`, ended: "Saving" }[state.status] ?? `${capitalised(board)}: nothing is saved yet`);
  showAlert(state.alert ?? state.outage);
  showFeedback(feedback);
  byId("start").hidden = !state.waiting;
  byId("pause").hidden = state.status !== "running";
  say("pause", state.paused ? "Go on" : "Pause");
  fill("offer", "button", Object.entries(state.offer ?? {}), (node, [choice, label]) => {
    node.textContent = label;
    node.addEventListener("click", () => post(`api/choose/${choice}`).catch(() => {}));
  });
  const hasFailed = state.offer && !state.offer.go;
  document.body.classList.toggle("offering", Boolean(state.offer));
  if (state.offer) say("guide", worded(state.plain_calibration));
  say("cue", state.paused ? "Paused" : hasFailed ? "There is no feedback with this calibration" : phase?.cue ?? (state.stage !== "fit" ? "" : isMadeUp ? "A made-up headset" : "Fit the headset"));
  say("remaining", hasFailed ? "" : phase ? clock(Math.ceil(phase.remaining)) : state.stage === "train" ? clock(state.seconds) : "");
  say("count", hasFailed ? "" : phase ? `left in phase ${phase.number} of ${phase.count}` : state.stage === "train" ? "so far" : "");
  const step = cells.length > 1 ? cells[1].seconds - cells[0].seconds : 1;
  const points = (feedback.on ? cells : []).map((cell) => ({ ...cell, start: cell.session_seconds, end: cell.session_seconds + step }));
  const from = points[0]?.start ?? state.seconds;
  drawCourse(byId("curve"), points, [from, from + SHOWN_CELLS * step], state.markers, state.reference?.session_seconds, worded);
  showElectrodes(state.electrodes);
  if (JSON.stringify(state.markers.at(-1)) !== lastMarker) {
    lastMarker = JSON.stringify(state.markers.at(-1));
    ask("api/markers").then(showMarkers, () => { lastMarker = ""; });
  }
}

function showSummary({ seconds, start, end, cells, focus, shares, seconds_at, usable, phases, markers, path, error, unjudged, rewarded, failed = [] }) {
  say("status", error ? "Stopped" : `Ended after ${clock(seconds)}`);
  showAlert(error);
  byId("confirm").close();
  document.body.classList.remove("offering");
  showFeedback({ cell: null, word: "", brightness: 0.5 });
  showElectrodes([]);
  showMarkers(markers);
  showVerdict();
  say("legend", worded(LEGEND));
  say("upper", worded("Focused"));
  say("headline", shares ? worded(`You were focused for ${percent(shares["+"])} of the training.`) : unjudged ? "There is no score." : "There is nothing to sum up.");
  say("rewarded", state.adapts && Number.isFinite(rewarded) ? `You were rewarded for ${percent(rewarded)} of it. That threshold followed you, while the target stayed where your rest put it.` : "");
  const quality = usable === null ? "" : `The signal was usable for ${percent(usable)} of the ${clock(end - start)} that were measured${start ? `, from ${clock(start)} on` : ""}${failed.length ? `, but without ${failed.join(", ")}` : ""}.`;
  say("usable", worded([unjudged, quality].filter(Boolean).join(" ")));
  const step = (end - start) / focus.length;
  const points = focus.map((value, at) => ({ start: start + at * step, end: start + (at + 1) * step, focus: value, cell: cells[at] }));
  onresize = () => drawCourse(byId("whole"), points, [0, seconds], markers, state.reference?.session_seconds, worded);
  onresize();
  fill("levels", "tr", shares ? ["+", "0", "-"].map((level) => [capitalised(worded(LEVELS[level])), clock(seconds_at[level]), percent(shares[level])]) : [], asRow);
  byId("phase-table").hidden = !phases.length;
  fill("phases", "tr", phases.map((phase) => [
    phase.name, clock(phase.start), clock(phase.seconds), phase.shares ? percent(phase.shares["+"]) : "", phase.usable === null ? "" : percent(phase.usable),
  ]), asRow);
  say("path", state.app?.number ? `It is session ${state.app.number} in the history of ${state.app.name}.` : path ? `Saved in ${path}` : "");
}

const RULE_WORDS = { open: "So far so good", refines: "Kept", "does-not-refine": "Broken", unknown: "Unknown" };

// The question that the session was set: its reference, its rules or, in the app, the time before.
function verdictOf({ reference, rules, app }) {
  if (reference?.state in VERDICTS) {
    const where = reference.text.includes(reference.where) ? "" : reference.where;
    const sessions = app?.number && [app.number, app.reference];
    return { question: "Like the session that you chose?", word: VERDICTS[reference.state], text: briefly([reference.text, where].filter(Boolean).join(" ")), sessions };
  }
  if (rules?.length && rules.every(({ verdict }) => verdict !== "open")) {
    const [broken, unknown] = ["does-not-refine", "unknown"].map((kind) => rules.find(({ verdict }) => verdict === kind));
    return { question: "Were the rules kept?", word: broken ? "No" : unknown ? "Cannot tell" : "Yes", text: (broken ?? unknown)?.reason ?? "" };
  }
  if (!app?.number || !state.summary.shares || app.reference) return null;
  if (!app.answer) return { question: "Like last time?", word: "Comparing\u2026", text: "" };
  return app.answer.verdict ? { question: "Like last time?", word: app.answer.is_at_rest ? AT_REST : VERDICTS[app.answer.verdict], text: `${briefly(app.answer.text)} ${app.answer.remedy ?? ""}`, sessions: app.answer.sessions } : null;
}

function showVerdict() {
  const verdict = verdictOf(state), { app } = state;
  byId("verdict").hidden = !verdict;
  document.body.classList.toggle("has-verdict", Boolean(verdict));
  for (const part of ["question", "word", "text"]) say(`verdict-${part}`, worded(verdict?.[part] ?? ""));
  byId("onward").hidden = !app;
  byId("proof").hidden = !verdict?.sessions;
  if (!app) return;
  byId("back").href = `../#/${app.practice ? "practice" : "person"}/${encodeURIComponent(app.key)}`;
  byId("proof").href = `${byId("back").href}/compare/${verdict?.sessions?.join("/")}`;
}

function show(next) {
  byId("another").hidden = !(state?.summary && next.id !== state.id && next.person?.toLowerCase() !== state.person?.toLowerCase());
  if (!byId("another").hidden) return;
  say("person", next.person ?? "");
  if (next.id !== state?.id) {
    lastMarker = "";
    if (!next.summary) {
      localStorage.removeItem("ended");
      ask("api/summary", 0).then((last) => last.summary && show(last), () => {});
    }
  } else if (state.summary && !next.summary) return;
  const hasJustEnded = next.summary && !(state?.summary && state.id === next.id);
  if (hasJustEnded && !IS_IN_APP) remember("ended", next);
  if (!state && next.summary) lastCue = JSON.stringify(cueOf(next));
  const isFirst = !state;
  state = next;
  if (isFirst) wake();
  if (isFirst) byId("media").open = Boolean(state.media);
  showStage(state.stage);
  showSound();
  announce(cueOf(state));
  if (hasJustEnded) wakeLock?.release();
  for (const name of ["reference", "calibration"]) byId(`${name}-box`).hidden = !state[name];
  say("reference", worded([state.reference?.text, state.reference?.where].filter(Boolean).join(" ")));
  byId("rules-box").hidden = !state.rules?.length;
  fill("rules", "li", (state.rules ?? []).map(({ rule, verdict, reason }) => `${RULE_WORDS[verdict]}: ${rule}.${verdict === "open" ? "" : ` ${reason}`}`), asText);
  say("calibration", worded(state.plain_calibration ?? ""));
  const notices = state.notices.map(({ seconds, text, plain }) => ({ seconds, text: worded(plain ?? text) }));
  const notes = IS_IN_APP ? state.notes.filter((note) => !OF_FILES.test(note)).map(worded) : state.notes;
  fill("notices", "li", [...notices.map(({ seconds, text }) => `${clock(seconds)} ${text}`).toReversed(), ...notes], asText);
  say("notice", notices.findLast(({ text, seconds }) => state.seconds - seconds < 15 && !text.startsWith(state.phase?.cue ?? "\0"))?.text ?? "");
  if (state.summary) showSummary(state.summary);
  else showRunning();
}

function showLost() {
  showStage("lost");
  say("status", "Not connected");
  showAlert(IS_IN_APP
    ? "The app has stopped answering. Start it again, and all that was recorded is in your history."
    : "The session has stopped answering. Look at the terminal: all that was recorded is in its file.");
  announce(["trouble", "The session has stopped answering."]);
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
    const ended = state?.summary ? state : state || IS_IN_APP ? null : remembered("ended");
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

// A browser lets sound begin only after a click or a key. The screen must not sleep while nobody touches it.
function wake() {
  if (!state?.summary && !(wakeLock?.released === false)) navigator.wakeLock?.request().then((lock) => { wakeLock = lock; }, () => {});
  if (!hasSound()) return;
  context ??= new AudioContext();
  sound ??= soundIn(context);
  context.resume();
  globalThis.speechSynthesis?.getVoices();
  showSound();
}

function showPlain() {
  byId("plain").setAttribute("aria-pressed", String(Boolean(remembered("plain"))));
  document.body.classList.toggle("plain", Boolean(remembered("plain")));
}

byId("plain").addEventListener("click", () => { remember("plain", !remembered("plain")); showPlain(); });
byId("tone").addEventListener("click", () => {
  soundChoice = !hasSound();
  if (!state?.sound) remember("tone", soundChoice);
  showSound();
});
byId("volume").value = remembered("volume") ?? 70;
byId("volume").addEventListener("input", () => { remember("volume", Number(byId("volume").value)); showSound(); });
byId("volume").addEventListener("change", () => sound?.chime("pause"));
for (const kind of ["click", "keydown"]) addEventListener(kind, wake);
addEventListener("visibilitychange", wake);
soundCheck(byId("sounds"), (tune) => sound?.chime(tune), (level) => { heldLevel = level; });
showPlain();
showSound();
wake();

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
const togglePause = () => post(state.paused ? "api/resume" : "api/pause").catch(() => {});
byId("pause").addEventListener("click", togglePause);
addEventListener("keydown", (event) => {
  const isPlain = !(event.repeat || event.ctrlKey || event.metaKey || event.altKey) && event.target !== byId("marker-name");
  if (event.key?.toLowerCase() === "p" && isPlain && state?.status === "running") togglePause();
});
byId("stop").addEventListener("click", () => byId("confirm").showModal());
byId("really-stop").addEventListener("click", () => post("api/stop").catch(() => {}));

if (!IS_IN_APP) navigator.serviceWorker?.register("offline.js").catch(() => {});
poll();
pollSignal();
