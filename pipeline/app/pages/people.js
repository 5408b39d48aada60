// The first page: who is here, a new person, and the simulator.

import { ask, button, field, fill, h, plainly, saying } from "./dom.js";
import { ago, plural } from "./facts.js";

const linkTo = (key, practice) => `#/${practice ? "practice" : "person"}/${encodeURIComponent(key)}`;

function card({ key, name, practice, count, latest, error }) {
  const facts = error ? plainly(error) : count ? `${plural(count, "session")}${latest ? `, the last ${ago(latest)}` : ""}` : "No sessions yet";
  return h("li", {}, h("a", { class: "card", href: linkTo(key, practice) },
    h("strong", {}, name), practice && h("span", { class: "tag" }, "simulator"), h("p", { class: error ? "fault" : "quiet" }, facts)));
}

export async function showPeople(view) {
  const people = await ask("people"), fault = h("p", { class: "fault", role: "alert" });
  const name = h("input", { id: "name", required: true, maxlength: 60, autocomplete: "off" });
  const question = h("div", { id: "taken", role: "alert" });
  async function add(sent, page = "") {
    const { key, taken } = await ask("people", "POST", sent);
    if (!taken) location.hash = linkTo(key, sent.practice) + page;
    const another = () => { fill(question); fault.textContent = "Then add something that tells you apart, such as an initial."; name.focus(); };
    fill(question, taken && [h("p", {}, `${taken} is here already. Is that you?`), h("div", { class: "buttons" },
      button("No, I am someone else", another), button(`Yes, I am ${taken}`, saying(() => add({ ...sent, is_same: true }), fault)))]);
    question.querySelector("button")?.focus();
  }
  fill(view,
    h("h1", { tabindex: -1 }, people.length ? "Who is training?" : "Welcome"),
    people.length
      ? h("ul", { class: "cards" }, people.map(card))
      : h("p", { class: "narrow" }, "Drop in your EEG sessions or record new ones, and see whether today was like last time."),
    h("section", { class: "cards" },
      h("form", { class: "card", onsubmit: saying(() => add({ name: name.value }), fault) },
        h("h2", {}, people.length ? "Someone new" : "With a headset, or its recordings"),
        field("Your name", name), fault, question, h("button", { class: people.length ? null : "primary" }, "Continue")),
      h("div", { class: "card" },
        h("h2", {}, "No headset?"),
        h("p", {}, "The simulator plays a made-up person. Its sessions are kept apart from everyone's own."),
        button("Try the simulator", saying(() => add({ name: "Demo", practice: true, is_same: true }, "/start"))))));
}
