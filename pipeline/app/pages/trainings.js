// Beneath the list of trainings: what can be done with the chosen one, and ways to a new one.

import { ask, button, confirming, download, field, fill, h, saying } from "./dom.js";
import { trying } from "./trying.js";

// `chosen` gives the training that is ticked. Call `show` when that changes.
export function trainingActions(view, who, chosen) {
  const own = h("span", { class: "buttons" }), fault = h("p", { id: "dropped", class: "fault", role: "alert" });
  const reopen = (key) => {
    history.replaceState(null, "", `${who.link}/start/with-${key}`);
    dispatchEvent(new HashChangeEvent("hashchange"));
  };
  const take = (files) => saying(async (event) => {
    const [file] = files(event);
    if (file) reopen(await ask(`trainings?${new URLSearchParams({ name: file.name })}`, "POST", file));
  }, fault);
  view.addEventListener("drop", take(({ dataTransfer }) => dataTransfer.files));
  const [tryIt, tried] = trying(who, () => ({ key: chosen().key }));

  function show() {
    const { key, name, is_own: isOwn, form } = chosen(), path = `trainings/${encodeURIComponent(key)}`;
    fill(tried.lastChild);
    fill(own, isOwn && form && h("a", { id: "change", class: "button", href: `${who.link}/training/${encodeURIComponent(key)}` }, "Change"),
      button("Export", saying(() => download(path, `${name}.toml`)), { id: "export" }),
      isOwn && confirming("Delete", `Delete the training ${name}? Its sessions stay.`, ["Keep it", "Delete it"], () => ask(path, "DELETE").then(() => reopen("focus")), { id: "delete" }));
  }

  const node = h("div", {}, h("div", { class: "buttons" }, tryIt, own), tried,
    h("div", { class: "buttons" }, h("a", { id: "make", class: "button", href: `${who.link}/training` }, "Make a training of your own")),
    field("Or drop a protocol file on this page, or choose it", h("input", { id: "protocol-file", type: "file", accept: ".toml", onchange: take(({ target }) => target.files) })), fault);
  return { node, show };
}
