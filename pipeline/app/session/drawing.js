// The canvases: focus over time, the traces, and the head.

import { clock } from "./words.js";

const THRESHOLDS = [0.33, 0.66];
const INK = "#e8ebef", QUIET = "#9aa3ad", LINE = "#2c333d", HIGH = "#56b4e9", LOW = "#e69f00";
const LEVELS = { "+": [HIGH, 1], 0: [QUIET, 0.6], "-": [LOW, 0.25], "!": ["#cc79a7", 1] };
const GUTTER = 66;
const TICKS_S = [1, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400];
// How far forward each row of the 10-20 system lies.
const ROWS = { fp: 0.8, af: 0.62, f: 0.42, fc: 0.2, ft: 0.2, c: 0, t: 0, a: 0, m: -0.2, cp: -0.2, tp: -0.25, p: -0.42, po: -0.62, o: -0.8 };
const OLD_NAMES = { t3: "t7", t4: "t8", t5: "p7", t6: "p8", a1: "t9", a2: "t10", m1: "tp9", m2: "tp10" };

function penFor(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui";
  pen.lineJoin = pen.lineCap = "round";
  return { pen, width, height };
}

// Each point has the `start` and `end` of its stretch in seconds, a `focus` and a `cell`.
export function drawCourse(canvas, points, [from, to], markers, partedAt, say) {
  const { pen, width, height } = penFor(canvas);
  const bottom = height - 46;
  const x = (seconds) => GUTTER + ((seconds - from) * (width - GUTTER - 16)) / Math.max(to - from, 1);
  const y = (focus) => 16 + (1 - focus) * (bottom - 16);
  pen.fillStyle = LINE;
  for (const threshold of THRESHOLDS) pen.fillRect(0, y(threshold), width, 1);
  for (const { seconds } of markers) if (seconds >= from) pen.fillRect(x(seconds), 16, 1, bottom - 16);
  pen.fillStyle = QUIET;
  pen.fillText(say("focused"), 4, y(0.83) + 4, GUTTER - 8);
  pen.fillText("neutral", 4, y(0.5) + 4, GUTTER - 8);
  pen.fillText(say("unfocused"), 4, y(0.17) + 4, GUTTER - 8);
  pen.textAlign = "center";
  const tick = TICKS_S.find((step) => (to - from) / step <= (width - GUTTER) / 56) ?? to;
  for (let at = Math.ceil(from / tick) * tick; at <= to; at += tick) pen.fillText(clock(at), x(at), height - 6);
  pen.strokeStyle = INK;
  pen.lineWidth = 2;
  pen.beginPath();
  points.forEach(({ start, end, focus, cell }, index) => {
    const [colour, share] = LEVELS[cell] ?? [LINE, 0];
    pen.fillStyle = colour;
    pen.fillRect(x(start), height - 22 - 18 * share, x(end) - x(start) + 0.5, 18 * share);
    if (focus === null) return;
    if (index === 0 || points[index - 1].focus === null) pen.moveTo(x((start + end) / 2), y(focus));
    pen.lineTo(x((start + end) / 2), y(focus));
  });
  pen.stroke();
  canvas.dataset.parted = partedAt >= from ? clock(partedAt) : "";
  if (partedAt >= from) {
    pen.fillStyle = LOW;
    pen.fillRect(x(partedAt) - 1, 16, 2, bottom - 16);
    pen.fillText(`parted ${clock(partedAt)}`, Math.min(Math.max(x(partedAt), 40), width - 40), 12);
  }
}

export function drawTraces(canvas, traces, electrodes) {
  const { pen, width, height } = penFor(canvas);
  const row = height / Math.max(traces.length, 1);
  const poor = new Set(electrodes.filter(({ good }) => !good).map(({ name }) => name));
  traces.forEach(({ name, values }, index) => {
    const middle = (index + 0.5) * row;
    pen.fillStyle = pen.strokeStyle = poor.has(name) ? LOW : QUIET;
    pen.fillText(name, 6, middle + 4, 40);
    pen.beginPath();
    // A row is 100 microvolts high.
    values.forEach((value, at) => pen.lineTo(50 + (at * (width - 56)) / values.length, middle - row * Math.max(-0.6, Math.min(0.6, value / 100))));
    pen.stroke();
  });
}

function placeOf(name) {
  const plain = name.toLowerCase().replace(/^eeg[ ._-]*|-.*$/g, "");
  const [, row, column] = /^([a-z]+?)(z|\d+)$/.exec(OLD_NAMES[plain] ?? plain) ?? [];
  if (!Object.hasOwn(ROWS, row)) return null;
  const steps = column === "z" ? 0 : Math.ceil(column / 2) * (column % 2 ? -1 : 1);
  const reach = Math.sqrt(0.75 - ROWS[row] ** 2);
  return [row === "fp" || row === "o" ? 0.27 * Math.sign(steps) : (reach * steps) / 4.2, ROWS[row]];
}

// Seen from above, with the nose up. Electrodes of unknown place are only listed beside it.
export function drawHead(canvas, electrodes) {
  const placed = electrodes.map((electrode) => ({ ...electrode, place: placeOf(electrode.name) })).filter(({ place }) => place);
  canvas.hidden = !placed.length;
  if (canvas.hidden || !canvas.clientWidth) return;
  const { pen, width, height } = penFor(canvas);
  const radius = 0.42 * Math.min(width, height);
  pen.translate(width / 2, height / 2 + 4);
  pen.strokeStyle = QUIET;
  pen.beginPath();
  pen.arc(0, 0, radius, -Math.PI / 2 + 0.12, 1.5 * Math.PI - 0.12);
  pen.lineTo(0, -1.12 * radius);
  pen.closePath();
  pen.stroke();
  pen.textAlign = "center";
  pen.font = `bold ${radius / 9}px system-ui`;
  for (const { name, good, place } of placed) {
    const [x, y, size] = [place[0] * radius, -place[1] * radius, radius / 6.5];
    pen.fillStyle = good ? HIGH : LOW;
    pen.beginPath();
    if (good) pen.arc(x, y, size, 0, 2 * Math.PI);
    else pen.rect(x - size, y - size, 2 * size, 2 * size);
    pen.fill();
    pen.fillStyle = "#000";
    pen.fillText(name, x, y + radius / 26, 1.8 * size);
  }
}
