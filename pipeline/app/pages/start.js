// The form that starts a session, and the wait for the headset.

import { ask, button, choice, field, fill, h, option, plainly, saying } from "./dom.js";
import { headsetName, inWordsOf, when } from "./facts.js";
import { showNearby } from "./nearby.js";
import { clock } from "./shared/words.js";
import { trainingActions } from "./trainings.js";

const POLL_MS = 200, MOST_REFERENCES = 200;
const MANNERS = { steady: "stays on target", lapse: "drifts off in the middle", off: "never gets there", idle: "ignores the instructions" };
const SPEEDS = { 1: "In real time", 10: "10 times as fast", 60: "A minute each second" };

// What a board needs in order to be reached.
function reachFields(name, { boards, serial_ports: ports }, plan, usual) {
  const needs = boards.find((board) => board.name === name)?.needs ?? "--serial-port --serial-number --ip-address";
  const text = (key, more) => h("input", { name: key, value: plan.board === name ? plan[key] : "", autocomplete: "off", maxlength: 200, ...more });
  if (name === "simulator") {
    return [
      h("p", { class: "made-up" }, "The simulator makes up a signal. This is a practice session, and is kept apart from real ones."),
      field("The made-up person", h("select", { name: "manner" }, Object.entries(MANNERS).map(([value, label]) => option(value, label, plan.manner)))),
      field("Speed", h("select", { name: "speed" }, Object.entries(SPEEDS).map(([value, label]) => option(value, label, plan.speed ?? 10)))),
    ];
  }
  return name && [
    needs.includes("--serial-port") && [
      field("The dongle's port", text("serial_port", { list: "ports", placeholder: "/dev/ttyUSB0 or COM3" }), "A Cyton's can be left empty if only one dongle is plugged in."),
      h("datalist", { id: "ports" }, ports.map(({ port, description }) => option(port, description)))],
    needs.includes("--serial-number") && field("The headset's name", text("serial_number", { placeholder: usual }),
      usual ? `Leave it empty for ${usual}, as last time. No other is taken.` : "Leave it empty to take the only one in range, or to choose from a list."),
    needs.includes("--ip-address") && field("The board's address", text("ip_address", { placeholder: "192.168.4.1" })),
    needs.includes("--stream") && field("The stream's name", text("stream"), "Needed only if this computer has several."),
  ];
}

function headsetList(who, choices, chosen) {
  const simulator = option("simulator", "Simulator (no headset, a made-up signal)", chosen);
  const own = (names) => names.map((name) => option(name, headsetName(name), chosen));
  return h("select", { id: "board", name: "board" }, who.practice ? simulator : [
    option("", "Look for my headset"), own(choices.boards.map(({ name }) => name).filter((name) => name !== "simulator")), simulator,
    choices.other_boards.length > 0 && h("optgroup", { label: "Other BrainFlow boards" }, own(choices.other_boards)),
  ]);
}

function planIn(form) {
  const { minutes, speed, reference, recalibrate, ...texts } = Object.fromEntries(new FormData(form));
  return { ...texts, minutes: Number(minutes), speed: Number(speed ?? 1), reference: reference ? Number(reference) : null, recalibrate: Boolean(recalibrate) };
}

// `wish` is "calibrate", or "calibrate-BOARD", from the button of a calibration; or "with-KEY", for a training.
export async function showStart(view, who, history, asked = "") {
  const wanted = asked.startsWith("with-") && decodeURIComponent(asked.slice("with-".length)), wish = wanted ? "" : asked;
  const [choices, { sessions }, run] = await Promise.all([ask("choices"), ask(`${who.path}?count=${MOST_REFERENCES}`), ask("run")]);
  const plan = { protocol: "focus", minutes: 10, ...history.plan, ...(wish && { protocol: "focus" }), ...(wanted && { protocol: wanted }) };
  if (!choices.protocols.some(({ key }) => key === plan.protocol)) plan.protocol = "focus";
  const chosen = () => choices.protocols.find(({ key }) => key === form.elements.protocol.value), actions = trainingActions(view, who, chosen);
  const cannot = h("p", { id: "cannot", class: "fault", role: "alert" });
  const board = headsetList(who, choices, wish.slice("calibrate-".length) || plan.board);
  const [reach, references, status, fault] = [h("div"), h("select", { name: "reference" }), h("p", { class: "status", role: "status" }), h("div", { id: "failure", role: "alert" })];
  const nearby = h("div", { id: "nearby" });
  const again = choice({ type: "checkbox", name: "recalibrate", checked: Boolean(wish) }, "Calibrate again first", h("small", {}, "Two minutes. The old calibration stays unless the new one works."));
  const go = h("button", { id: "go", class: "primary" }, "Connect"), cancel = button("Cancel", saying(() => ask("run", "DELETE")), { hidden: true });

  function showOffered() {
    const { aim, channels = [], is_own: hasOwnLength } = chosen(), headset = choices.boards.find(({ name }) => name === board.value);
    const missing = channels.filter((name) => headset?.is_fixed && /^\D.*[\dz]$/i.test(name) && !headset.channels.some((own) => own.toLowerCase() === name.toLowerCase()));
    cannot.textContent = missing.length ? `This training needs electrodes at ${missing.join(" and ")}, and this headset has ${headset.channels.join(", ")}.` : "";
    form.elements.minutes.parentNode.hidden = hasOwnLength;
    const isOwn = (board.value === "simulator") === who.practice;
    // One that has no target of its own borrows the calibration's, which must be there already.
    const isCalibrated = aim !== "focus" || (history.calibrations.length > 0 && !form.elements.recalibrate.checked);
    const fitting = sessions.filter((one) => isOwn && (isCalibrated || one.metric === "tracking") && one.aim === aim && one.course && one.has_signal && !one.lacks.length);
    fill(references, option("", "None"), fitting.map((one) => option(one.number, `${one.starred ? "\u2605 " : ""}Session ${one.number}, ${when(one.started)}: ${inWordsOf(aim, one.course)}`, references.value)));
    references.parentNode.hidden = !fitting.length;
    again.hidden = aim !== "focus" || !isOwn || !history.calibrations.length;
  }

  const showReach = () => fill(reach, reachFields(board.value, choices, plan, history.headsets[board.value]));

  function pick(name, fields) {
    board.value = name;
    showReach();
    showOffered();
    for (const [key, value] of Object.entries(fields)) form.elements[key].value = value;
    form.requestSubmit();
  }

  const look = saying(() => showNearby(nearby, board.value, pick));

  function showFailure(cause) {
    const pretend = () => { board.value = "simulator"; showReach(); showOffered(); fill(fault); fill(nearby); go.textContent = "Connect"; board.focus(); };
    fill(fault, h("div", { class: "card asking" }, h("h2", {}, "The session could not start"), h("p", {}, plainly(cause)),
      board.value !== "simulator" && button("Use the simulator instead", pretend)));
    go.textContent = "Try again";
    go.focus();
    if (/--serial-(number|port)/.test(choices.boards.find(({ name }) => name === board.value)?.needs)) look();
  }

  async function follow(state) {
    fill(fault);
    status.textContent = `Connecting to ${headsetName(state.board)}\u2026`;
    [go.disabled, cancel.hidden] = [true, false];
    try {
      while (state.status === "connecting" && view.isConnected) {
        await new Promise((wake) => { setTimeout(wake, POLL_MS); });
        state = await ask("run");
      }
    } finally {
      [go.disabled, cancel.hidden, status.textContent] = [false, true, ""];
    }
    if (state.status === "failed") showFailure(state.error);
    else if (state.status === "running" && view.isConnected) location.assign("live/");
  }

  const submit = async (event) => {
    event.preventDefault();
    fill(nearby);
    if (!board.value) return look();
    await ask(`${who.path}/start`, "POST", planIn(form)).then(follow).catch((error) => showFailure(error.message));
  };
  const form = h("form", { class: "narrow", onsubmit: submit, onchange: ({ target }) => { if (target === board) showReach(); if (target.name === "protocol") actions.show(); if (target !== references) showOffered(); } },
    field("Headset", board), choices.warnings.map((text) => h("p", { class: "fault" }, text)), reach,
    h("fieldset", {}, h("legend", {}, "Training"),
      choices.protocols.map(({ key, name, about, fault: spoilt, seconds, is_own: isOwn }) => choice({ name: "protocol", value: key, checked: key === plan.protocol }, name,
        h("small", {}, spoilt ?? (isOwn ? `${about} ${clock(seconds)} in all.` : about))))), cannot,
    field("Minutes of training", h("input", { name: "minutes", type: "number", min: 1, max: choices.most_minutes, value: plan.minutes, required: true }), "A minute or two of calibration come before them."),
    field("An earlier session to match", references), again, fault, nearby, status, h("div", { class: "buttons" }, go, cancel));
  fill(view, h("h1", { tabindex: -1 }, `A new session for ${history.name}`), form, h("section", { class: "narrow" }, h("h2", {}, "The training"), actions.node));
  actions.show();
  showReach();
  showOffered();
  if (run?.status === "connecting") follow(run).catch(() => {});
}
