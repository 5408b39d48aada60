// Which view the address names. A view gets the element to fill, and stops its work once that has left the page.

import { ask, byId, fill, h, plainly, toast } from "./dom.js";
import { showMaking } from "./making.js";
import { showPair } from "./pair.js";
import { showPeople } from "./people.js";
import { showPerson } from "./person.js";
import { showSitting } from "./sitting.js";
import { showStart } from "./start.js";

const RUN_MS = 2000;

function whose(kind, key) {
  const path = `${kind}/${key}`;
  return { practice: kind === "practice", path, link: `#/${path}`, other: `#/${kind === "practice" ? "person" : "practice"}/${key}` };
}

async function route() {
  const [kind, key, page, ...more] = location.hash.slice(2).split("/"), view = h("div");
  const who = ["person", "practice"].includes(kind) && key ? whose(kind, key) : null;
  toast("");
  fill(byId("view"), view);
  fill(byId("trail"));
  try {
    const history = who && await ask(who.path);
    if (!view.isConnected) return;
    document.title = history ? `${history.name} - neurobisim` : "neurobisim";
    if (history) fill(byId("trail"), h("a", { href: who.link }, history.name + (who.practice ? " (simulator)" : "")));
    if (!who) await showPeople(view);
    else if (page === "start") await showStart(view, who, history, more[0]);
    else if (page === "training") await showMaking(view, who, history, decodeURIComponent(more[0] ?? ""));
    else if (page === "compare") showPair(view, who, more.map(Number));
    else if (page === "session") showSitting(view, who, Number(more[0]));
    else showPerson(view, who, history);
  } catch (error) {
    fill(view, h("h1", { tabindex: -1 }, "That cannot be shown"), h("p", { class: "fault" }, plainly(error.message)), h("a", { href: "#/" }, "See all people"));
  }
  view.querySelector("h1")?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

// A session needs no page, so any page offers the way back to it.
async function watchRun() {
  const run = await ask("run").catch(() => null), banner = byId("running");
  const isShown = run?.status === "running";
  if (isShown && banner.hidden) fill(banner, `A session of ${run.name} is under way. `, h("a", { href: "live/" }, "Return to it"));
  banner.hidden = !isShown;
  setTimeout(watchRun, RUN_MS);
}

addEventListener("hashchange", route);
addEventListener("pageshow", (event) => event.persisted && route());
for (const kind of ["dragover", "drop"]) addEventListener(kind, (event) => event.preventDefault());
route();
watchRun();
