// The headsets in range and the serial ports, each as a button that picks it.

import { ask, button, fill, h, plainly } from "./dom.js";

const KINDS = { "muse-2": "a Muse 2 or an older Muse", "muse-s": "a Muse S or an Athena; connecting tells which", "muse-athena": "a Muse S Athena", ganglion: "a Ganglion" };
const PORT_BOARDS = ["cyton", "cyton-daisy", "ganglion-dongle"];

// `pick` gets the board and the form's fields for it. `chosen` is the board that the form has now.
export async function showNearby(node, chosen, pick) {
  const isWired = PORT_BOARDS.includes(chosen);
  fill(node, h("p", { class: "status", role: "status" }, "Looking\u2026"));
  const { headsets, serial_ports: ports, fault } = await (isWired ? ask("choices") : ask("nearby", "POST"));
  const ofHeadset = ({ name, boards }) => {
    const likely = Object.keys(KINDS).find((board) => boards.includes(board));
    return h("li", {}, button(name, () => pick(boards.includes(chosen) ? chosen : likely, { serial_number: name })), ` ${KINDS[likely]}`);
  };
  const ofPort = ({ port, description, openbci_dongle: isDongle }) => h("li", {},
    button(port, () => pick(isWired ? chosen : "cyton", { serial_port: port })), ` ${isDongle ? "an OpenBCI dongle" : description.replace("n/a", "")}`);
  fill(node, h("div", { class: "card" },
    !isWired && [
      h("h2", {}, "In range"),
      h("p", {}, headsets.length ? "Pick yours by the name that is printed on it." : plainly(fault ?? "No headset was heard. Switch it on, and close any phone app that holds it.")),
      h("ul", { class: "picks" }, headsets.map(ofHeadset))],
    h("h2", {}, "Serial ports"), ports.length ? h("ul", { class: "picks" }, ports.map(ofPort)) : h("p", {}, "No dongle is plugged in."),
    button("Look again", () => showNearby(node, chosen, pick).catch(() => {}))));
  node.querySelector("button").focus();
}
