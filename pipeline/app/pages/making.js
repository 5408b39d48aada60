// The form for a training of one's own.

import { ask, choice, field, fill, h, option, saying } from "./dom.js";
import { headsetName } from "./facts.js";
import { capitalised } from "./shared/words.js";
import { trying } from "./trying.js";

const KINDS = {
  power: ["The strength of a rhythm", "Its power, at the electrodes that you choose."],
  asymmetry: ["Asymmetry", "How much stronger a rhythm is at one electrode than at another."],
  coherence: ["Coherence", "How closely a rhythm keeps in step at two electrodes."],
  focus: ["Focus", "Your own focused state, which is learned from you first."],
};
const BANDS = { theta: "Theta, 4-7 Hz", alpha: "Alpha, 8-12 Hz", "upper-alpha": "Upper alpha, 10-12 Hz", smr: "SMR, 12-15 Hz", beta: "Beta, 13-30 Hz", "": "Another\u2026" };
const INHIBITS = { theta: "Theta is high, as when drowsy", "22-30": "High beta is high, as when tense" };
const RATES = { 0.4: "40% of the time", 0.5: "50% of the time", 0.6: "60% of the time", 0.7: "70% of the time", 0.8: "80% of the time", "": "Only when I am past my rest" };
const FEEDBACKS = { picture: "A disc that brightens", sound: "A sound that swells, with closed eyes", media: "My own video or music, which dims and softens" };
const PLACES = [[/^(af|fp)/i, "forehead"], [/^tp/i, "behind the ear"], [/^f/i, "front"], [/^c/i, "over the middle"], [/^t/i, "temple"], [/^p/i, "toward the back"], [/^o/i, "back"]];
const USUAL = { name: "", kind: "power", band: "alpha", is_down: false, channels: [], inhibit: [], reward_rate: 0.6, rounds: 3, minutes: 3, break_s: 30, feedback: "picture" };

function placed(name) {
  const place = /^[a-z]{1,2}(\d+|z)$/i.test(name) && !/^ch/i.test(name) && PLACES.find(([start]) => start.test(name))?.[1];
  return place ? `${name}, ${/z$/i.test(name) ? "" : Number(name.at(-1)) % 2 ? "left " : "right "}${place}` : name;
}

const options = (labels, chosen) => Object.entries(labels).map(([value, label]) => option(value, label, chosen));
const number = (name, value, min, max, step = 1) => h("input", { name, type: "number", value, min, max, step, required: true });

export async function showMaking(view, who, history, key = "") {
  const { boards, protocols, most_minutes: most } = await ask("choices"), old = protocols.find((one) => one.key === key)?.form, now = old ?? USUAL;
  const known = boards.filter(({ name, channels }) => channels.length && (name === "simulator") === who.practice);
  const fits = ({ channels }) => now.channels.every((name) => channels.includes(name));
  const first = [known.find(({ name }) => name === history.plan?.board), known.find(({ name }) => name === "muse-2"), ...known].find((one) => one && fits(one))
    ?? boards.find(fits) ?? known[0];
  const offered = [...new Set([...known, first])], board = h("select", { id: "board" }, offered.map(({ name }) => option(name, capitalised(headsetName(name)), first.name)));
  const [where, cannot, fault] = [h("fieldset", { id: "where" }), h("p", { id: "cannot", class: "fault", role: "alert" }), h("p", { class: "fault", role: "alert" })];
  const band = h("select", { id: "band" }, options(BANDS, now.band in BANDS ? now.band : ""));
  const edges = h("input", { id: "edges", value: now.band in BANDS ? "" : now.band, placeholder: "15-18", maxlength: 60 });
  const [ofEdges, ofBreak] = [field("From and to, in hertz", edges), field("Seconds of break", number("break_s", now.break_s, 10, 600))];
  const ofBand = h("div", {}, field("Rhythm", band), ofEdges, field("Reward", h("select", { name: "is_down" }, options({ "": "More of it", down: "Less of it" }, now.is_down ? "down" : ""))));
  const headset = () => offered.find(({ name }) => name === board.value);

  function filled() {
    const sent = new FormData(form), { name, kind, feedback, is_down: isDown, reward_rate: rate } = Object.fromEntries(sent);
    const numbers = Object.fromEntries(["rounds", "minutes", "break_s"].map((one) => [one, Number(sent.get(one))]));
    return { name, kind, feedback, band: band.value || edges.value, is_down: Boolean(isDown), channels: [...new Set(sent.getAll("channels"))], inhibit: sent.getAll("inhibit"), reward_rate: rate ? Number(rate) : null, ...numbers };
  }

  function showWhere(chosen) {
    const { channels, is_fixed: isFixed } = headset(), kind = form.elements.kind.value, kept = chosen.filter((name) => channels.includes(name));
    const pair = kept.length === 2 ? kept : channels.length === 4 ? channels.slice(1, 3) : channels.slice(0, 2);
    const list = (at) => h("select", { name: "channels", id: `channel-${at}` }, channels.map((name) => option(name, placed(name), pair[at])));
    fill(where, h("legend", {}, "Where on the head"), ["asymmetry", "coherence"].includes(kind)
      ? [field(kind === "asymmetry" ? "Compared with" : "Between", list(0)), field(kind === "asymmetry" ? "The rhythm at" : "And", list(1))]
      : [h("div", { class: "sites" }, channels.map((name) => choice({ type: "checkbox", name: "channels", id: `at-${name}`, value: name, checked: kept.includes(name) }, placed(name)))),
        h("small", { class: "quiet" }, "With none ticked, all are used.")],
    !isFixed && h("p", { class: "quiet" }, "This board's electrodes go where you put them, so these are only the names of its inputs."));
  }

  function showRest() {
    const { kind, rounds } = filled(), { channels, is_fixed: isFixed } = headset();
    [ofBand.hidden, ofEdges.hidden, ofBreak.hidden, edges.required] = [kind === "focus", Boolean(band.value), rounds < 2, kind !== "focus" && !band.value];
    const lacksMiddle = kind !== "focus" && band.value === "smr" && isFixed && !channels.some((name) => /^c/i.test(name));
    cannot.textContent = lacksMiddle ? `SMR is measured over the middle of the head, where the ${headsetName(board.value)} has no electrode. To train 12-15 Hz elsewhere, choose "Another" rhythm.` : "";
  }

  const training = () => form.reportValidity() && !cannot.textContent && { key: old ? key : "", form: filled() };
  const save = saying(async () => {
    const sent = training();
    if (sent) location.hash = `${who.link}/start/with-${await ask("trainings", "PUT", sent)}`;
    else cannot.scrollIntoView({ block: "center" });
  }, fault);
  const changed = ({ target }) => { if (target === board || target.name === "kind") showWhere(filled().channels); showRest(); };
  const [tryIt, tried] = trying(who, training);
  const form = h("form", { class: "narrow", onsubmit: save, onchange: changed },
    field("Name", h("input", { name: "name", value: now.name, required: true, maxlength: 60, autocomplete: "off" })),
    field("For the headset", board),
    h("fieldset", {}, h("legend", {}, "What is trained"),
      Object.entries(KINDS).map(([value, [label, about]]) => choice({ name: "kind", value, checked: value === now.kind }, label, h("small", {}, about)))),
    ofBand, cannot, where,
    h("fieldset", {}, h("legend", {}, "No reward while"),
      Object.entries(INHIBITS).map(([value, label]) => choice({ type: "checkbox", name: "inhibit", value, checked: now.inhibit.includes(value) }, label)),
      h("small", { class: "quiet" }, "Muscle is never rewarded.")),
    field("How often it rewards", h("select", { name: "reward_rate" }, options({ [now.reward_rate ?? ""]: `${Math.round(100 * now.reward_rate)}% of the time`, ...RATES }, now.reward_rate ?? "").toSorted((a, b) => (a.value || 1) - (b.value || 1))),
      "To hold a share, the threshold follows you."),
    h("div", { class: "rounds" }, field("Rounds", number("rounds", now.rounds, 1, 30)), field("Minutes of each", number("minutes", now.minutes, 0.5, most, "any")), ofBreak),
    h("fieldset", {}, h("legend", {}, "Feedback"), Object.entries(FEEDBACKS).map(([value, label]) => choice({ name: "feedback", value, checked: value === now.feedback }, label))),
    fault, h("div", { class: "buttons" }, h("button", { id: "save", class: "primary" }, "Save"), tryIt, h("a", { class: "button", href: `${who.link}/start` }, "Back")), tried);
  fill(view, h("h1", { tabindex: -1 }, old ? "Change the training" : "A training of your own"), form);
  showWhere(now.channels);
  showRest();
}
