// A person's page: the answers, what imported files still lack, the sessions, importing, and the calibrations.

import { activityForm, activityTabs, aimForm, named } from "./activities.js";
import { overTheDays } from "./bands.js";
import { ask, button, confirming, fill, h, keeping, plainly, saying, toast } from "./dom.js";
import { dropZone } from "./dropping.js";
import { ago, answerWords, headsetName, plural, trendChart, when } from "./facts.js";
import { questions } from "./importing.js";
import { sessionRow } from "./session.js";
import { AT_REST, VERDICTS, briefly, capitalised } from "./shared/words.js";

const PAGE = 20, PENDING_MS = 1000;
const TRENDS = { improving: "Yes", worsening: "No, it has fallen", "no-clear-change": "No clear change", "too-few": "Too few sessions to tell", "no-score": "No score to follow" };

const answerCard = (id, question, word, ...more) => h("div", { class: "card", id }, h("h2", {}, question), h("p", { class: "word" }, word), more);

function answerCards(who, { last, best, trend }) {
  const pairCard = (id, question, { verdict, text, sessions, ...answer }) => answerCard(id, question, answer.is_at_rest ? AT_REST : VERDICTS[verdict] ?? "Nothing to compare yet",
    h("p", {}, answerWords(answer, briefly(text))),
    sessions && h("a", { href: `${who.link}/compare/${sessions.join("/")}` }, `Session ${sessions[0]} beside ${sessions[1]}${verdict === "unknown" ? "" : ", with the proof"}`));
  return [
    pairCard("like-last", "Like last time?", last),
    pairCard("like-best", "Like your best?", best),
    answerCard("improving", "Improving?", TRENDS[trend.verdict], h("p", {}, trend.text), trendChart(trend.points)),
  ];
}

function calibrationCard(who, { headset, device, quality, text, made, checked }) {
  return h("li", { class: "card" },
    h("h3", {}, `${capitalised(quality)}, for ${headsetName(headset)}`),
    h("p", {}, plainly(text)),
    made && h("p", { class: "quiet" }, `Made ${ago(made)}${checked ? `, and last found to fit ${ago(checked)}` : ""}.`),
    h("a", { class: "button", href: `${who.link}/start/calibrate${device ? `-${device}` : ""}` }, "Calibrate again"));
}

function deletedRow(entry, { edit, erase }) {
  const question = `Erase session ${entry.number} for good, with what it taught your calibration? That cannot be undone.`;
  return h("li", {}, h("span", {}, `Session ${entry.number}, ${when(entry.started)}`),
    button("Restore", saying(() => edit(entry, { deleted: false }))), confirming("Erase for good", question, ["Keep it", "Erase it"], () => erase(entry)));
}

export function showPerson(view, who, history) {
  const parts = Object.fromEntries(["asking", "more", "deleted", "days", "aim", "notice", "kept"].map((id) => [id, h("div", { id })]));
  const [about, answers, list] = [h("p", { class: "quiet" }), h("div", { class: "cards" }), h("ul", { id: "sessions" })];
  const comparing = h("div", { id: "comparing", class: "buttons" }), chosen = new Set(), title = h("h2", { tabindex: -1 });
  const tabs = h("div", { class: "buttons", id: "tabs" }), known = h("datalist", { id: "activities" }), aimed = h("p", { id: "aimed", class: "narrow" });
  const daysTitle = h("h2"), days = h("section", { hidden: true }, daysTitle, parts.days);
  let count = PAGE, asked = 0, answered = null, timer = null, activity = null;

  const refresh = async () => { history = await ask(`${who.path}?count=${count}`); if (view.isConnected) show(); };
  const actions = {
    who, refresh, chosen, importing: 0, opened: new Set(), notes: new Map(), changes: new EventTarget(), history: () => history,
    async edit(entry, changes) {
      await ask(`${who.path}/sessions/${entry.number}`, "PATCH", changes);
      if (changes.deleted) chosen.delete(entry.number);
      if (changes.deleted === false) toast("");
      await refresh();
    },
    async remove(entry) {
      await actions.edit(entry, { deleted: true });
      const undo = button("Undo", saying(async () => { await actions.edit(entry, { deleted: false }); title.focus(); }));
      toast(`Session ${entry.number} is deleted.`, undo);
      undo.focus();
    },
    async erase(entry) {
      toast(`Erasing session ${entry.number}\u2026`);
      await ask(`${who.path}/sessions/${entry.number}`, "DELETE");
      toast(`Session ${entry.number} is erased.`);
      await refresh();
    },
    async move(entry, name) {
      const { number } = await ask(`${who.path}/sessions/${entry.number}/person`, "PUT", { name });
      chosen.delete(entry.number);
      toast(`Session ${entry.number} is now session ${number} of ${name}.`);
      await refresh();
    },
    choose(entry, isChosen) {
      chosen[isChosen ? "add" : "delete"](entry.number);
      showChosen();
    },
  };
  const rows = keeping((entry) => sessionRow(entry, actions), (entry) => JSON.stringify({ ...entry, note: "" }));
  const forms = keeping((entry) => h("div", { class: "card asking" }, h("h3", {}, `About ${entry.imported}`), questions(entry, actions)));
  const aimForms = keeping(() => aimForm(actions)), naming = activityForm("Activity of the ticked ones", () => [...chosen], "", actions);
  const deletedRows = keeping((entry) => deletedRow(entry, actions)), deletedList = h("ul");
  const keptCards = keeping((kept) => (kept.length
    ? h("ul", { id: "calibrations", class: "cards" }, kept.map((one) => calibrationCard(who, one)))
    : h("p", {}, "None yet. Your first focus session begins with two minutes in which your focused state is learned.")));
  const forget = async () => { await ask(who.path, "DELETE"); location.hash = "#/"; };
  const deletedTitle = h("summary"), deleted = h("details", { class: "deleted" }, deletedTitle, deletedList);

  function tickAll(isChosen) {
    chosen.clear();
    for (const box of list.querySelectorAll("[id^=tick-]")) if ((box.checked = isChosen)) chosen.add(Number(box.id.slice(5)));
    showChosen();
  }

  function showChosen() {
    const order = history.sessions.map(({ number }) => number).filter((number) => chosen.has(number));
    comparing.hidden = history.count < 2;
    comparing.classList.toggle("held", order.length > 0);
    fill(comparing, order.length === 2
      ? h("a", { id: "compare", class: "button primary", href: `${who.link}/compare/${order.join("/")}` }, `Compare sessions ${order.join(" and ")}`)
      : h("span", { class: "quiet" }, order.length > 2 ? "Tick only two sessions to compare them." : "Tick two sessions to compare them, or any to name their activity."),
    order.length > 0 && naming,
    order.length > 0 ? button("Untick all", () => tickAll(false), { id: "tick-all" }) : button("Tick all that are shown", () => tickAll(true), { id: "tick-all" }));
  }

  async function showAnswers() {
    if (!history.activities.some(([name]) => name === activity)) activity = null;
    const key = JSON.stringify([activity, history.activities, history.aim, history.lacking.length,
      history.sessions.map((one) => [one.number, one.starred, one.told, one.is_pending, one.activity])]);
    if (key === answered || actions.importing) return;
    answered = key;
    const own = ++asked;
    days.hidden = true;
    about.textContent = "";
    if (!history.count) return fill(answers, h("p", {}, "Drop in your sessions or start one, and you will see here how each compares with your others."));
    fill(answers, ["Like last time?", "Like your best?", "Improving?"].map((question) => answerCard(null, question, "Comparing\u2026")));
    try {
      const found = await ask(`${who.path}/answers${activity === null ? "" : `?${new URLSearchParams({ activity })}`}`);
      const latest = history.sessions.find(({ number }) => number === found.latest);
      if (own !== asked) return;
      about.textContent = found.latest ? `About your latest${found.activity && ` of ${found.activity}`}, session ${found.latest}${latest ? ` (${when(latest.started)})` : ""}:` : "";
      fill(answers, found.latest ? answerCards(who, found) : h("p", {}, "There is no session to compare yet."));
      fill(tabs, activityTabs(history, found.activity ?? activity, (name) => { activity = name; showAnswers(); }));
      aimed.textContent = found.target ?? "";
      daysTitle.textContent = `${found.activity || "Your sessions"}, over the days`;
      fill(parts.days, found.days && overTheDays(found.days));
      days.hidden = !found.days;
    } catch (error) {
      answered = null;
      fill(answers, h("p", { class: "fault" }, plainly(error.message)));
    }
  }

  function show() {
    title.textContent = history.count ? plural(history.count, "session") : "No sessions yet";
    fill(parts.asking, forms(history.lacking));
    const typing = document.activeElement; // a note that moves to its session's new row loses the focus
    fill(list, rows(history.sessions));
    if (typing?.matches("textarea") && typing.isConnected) typing.focus({ preventScroll: true });
    fill(parts.notice, history.notice && h("div", { class: "card asking", role: "alert" }, h("p", {}, history.notice),
      button("OK", saying(async () => { await ask(`${who.path}/notice`, "DELETE"); await refresh(); }))));
    fill(parts.kept, keptCards([history.calibrations]));
    fill(known, named(history).map((value) => h("option", { value })));
    fill(parts.aim, aimForms([[named(history).toSorted(), history.aim]]));
    fill(parts.more, history.count > history.sessions.length && button("Show older ones", saying(() => { count *= 5; return refresh(); }), { id: "older" }));
    deletedTitle.textContent = `Deleted sessions (${history.deleted.length})`;
    fill(deletedList, deletedRows(history.deleted));
    fill(parts.deleted, history.deleted.length > 0 && deleted);
    actions.changes.dispatchEvent(new Event("refresh"));
    showChosen();
    showAnswers();
    clearTimeout(timer);
    if (history.is_pending) timer = setTimeout(() => view.isConnected && refresh().catch(() => {}), PENDING_MS);
  }

  fill(view,
    h("div", { class: "title" },
      h("h1", { tabindex: -1 }, history.name, who.practice && h("span", { class: "tag" }, "simulator")),
      h("a", { id: "new", class: "button primary", href: `${who.link}/start` }, "Start a session")),
    who.practice && h("p", { class: "made-up" }, "These practice sessions come from the simulator or a replay. They are no part of anyone's real history."),
    parts.notice,
    h("section", { id: "answers", "aria-label": "Answers" }, tabs, h("div", { "aria-live": "polite" }, about, answers)),
    days,
    h("section", {}, h("h2", {}, "Drop in your sessions"), dropZone(view, actions)),
    h("section", {}, h("h2", {}, "Your target"), aimed, parts.aim),
    h("section", {}, parts.asking, title, list, parts.more, comparing, parts.deleted, known),
    h("section", {}, h("h2", {}, "Calibration"), parts.kept),
    h("section", { class: "quiet" },
      history.other_count > 0 && h("p", {}, h("a", { href: who.other }, who.practice
        ? `The real history of ${history.name}` : `${plural(history.other_count, "practice session")} on the simulator`)),
      history.count > 0 && h("details", {}, h("summary", {}, "Where the sessions are kept"), h("p", {}, history.folder)),
      h("div", { class: "buttons" }, confirming("Forget this person", `Erase all of ${history.name} for good: every session, those for practice too, and the calibrations? That cannot be undone.`,
        ["Keep everything", "Erase everything"], forget, { id: "forget" }))));
  show();
}
