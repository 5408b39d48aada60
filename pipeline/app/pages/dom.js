// Making elements, and asking the server. Text only ever goes in as text.

import { capitalised, withoutFlags } from "./shared/words.js";

export const GONE = "The app did not answer.";
const SVG = new Set(["svg", "rect", "circle", "polyline", "line", "text", "title"]);

// A property that begins with `on` is a listener. Children that are false or null are left out.
export function h(tag, properties = {}, ...children) {
  const node = SVG.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value !== null && value !== undefined) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);
export const byId = (id) => document.getElementById(id);
export const field = (label, control, hint) => h("label", { class: "field" }, label, control, hint && h("small", { class: "quiet" }, hint));
export const option = (value, label, chosen) => h("option", { value, selected: String(value) === String(chosen) }, label);
export const button = (label, onclick, more = {}) => h("button", { type: "button", onclick, ...more }, label);
export const choice = (properties, ...label) => h("label", { class: "choice" }, h("input", { type: "radio", ...properties }), h("span", {}, label));
// A message may begin with the name of a file, which stays as it is.
export const plainly = (text) => withoutFlags(/^[^:]*\.\w+: /.test(text) ? text : capitalised(text));

// Whatever had the focus keeps it, or the element that takes its id does.
export function fill(node, ...children) {
  const focused = node.contains(document.activeElement) ? document.activeElement : null, wanted = present(children);
  if (wanted.length === node.childNodes.length && wanted.every((child, at) => child === node.childNodes[at])) return;
  node.replaceChildren(...wanted);
  (focused?.isConnected ? focused : byId(focused?.id))?.focus({ preventScroll: true });
}

// Makes the node of an item anew only when the item changes, so that what is being typed there stays.
export function keeping(make, keyOf = JSON.stringify) {
  let made = new Map();
  return (items) => {
    made = new Map(items.map((item) => [keyOf(item), made.get(keyOf(item)) ?? make(item)]));
    return [...made.values()];
  };
}

export function showGone(isGone) {
  byId("alert").hidden = !isGone;
  byId("alert").textContent = "The app is not running here any more. Start it again, and open the new address. Nothing that was saved is lost.";
}

async function fetched(path, options) {
  const answer = await fetch(`api/${path}`, options).catch(() => null);
  showGone(!answer || answer.status === 403);
  if (!answer || answer.status === 403) throw new Error(GONE);
  if (!answer.ok) throw new Error((await answer.json()).error);
  return answer;
}

export async function ask(path, method = "GET", sent) {
  const body = sent instanceof Blob ? sent : JSON.stringify(sent);
  return (await fetched(path, { method, body, keepalive: method === "PATCH" })).json();
}

// Returns notes of what the file could not keep.
export async function download(path, name) {
  const answer = await fetched(path), href = URL.createObjectURL(await answer.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return JSON.parse(decodeURIComponent(answer.headers.get("X-Notes")));
}

export function toast(text, ...actions) {
  fill(byId("toast"), text && [h("span", {}, text), actions, button("Close", () => toast(""))]);
}

// For a listener: its error is said, in `where` or else in a toast.
export const saying = (act, where) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  where?.replaceChildren();
  try {
    await act(event);
  } catch (error) {
    if (where) where.textContent = plainly(error.message);
    else toast(plainly(error.message));
  }
};

// A button for what cannot be undone, which asks first.
export function confirming(label, question, [no, yes], act, more = {}) {
  const sure = h("dialog", { "aria-label": label }, h("form", { method: "dialog" },
    h("p", {}, question), h("div", { class: "buttons" }, h("button", { autofocus: true }, no), h("button", { onclick: saying(act) }, yes))));
  return [button(label, () => sure.showModal(), more), sure];
}
