// Draws the lanes of timeline.py on one time axis, and lets a mouse, a finger or the keys move along it.
// Times are seconds from the first cell. Until this has run, the page shows its still figures.
(async () => {
  "use strict";
  const packed = Uint8Array.from(atob(document.getElementById("timeline-data").textContent), (c) => c.charCodeAt(0));
  const data = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"))).json();

  const LEFT = 42, RIGHT = 8, QUIET = "#5c6570", FEWEST_CELLS = 10, LEAST_DRAG = 5;
  const finest = data.lanes.reduce((least, lane) => Math.min(least, lane.step), Infinity);
  const whole = data.lanes.reduce((most, lane) => Math.max(most, lane.seconds), finest);
  const view = { from: 0, to: whole, cursor: null, selection: null, stop: null };
  const span = () => view.to - view.from;
  const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
  const controls = document.getElementById("controls");

  function clock(seconds) {
    const hundredths = Math.round(Math.max(0, seconds) * 100), all = Math.floor(hundredths / 100);
    const two = (number) => String(number).padStart(2, "0"), minutes = Math.floor(all / 60);
    const head = minutes >= 60 ? `${Math.floor(minutes / 60)}:${two(minutes % 60)}` : minutes;
    return `${head}:${two(all % 60)}${hundredths % 100 ? `.${two(hundredths % 100)}`.replace(/0$/, "") : ""}`;
  }

  // What a lane says of one moment

  function cellWords(lane, at, time) {
    const words = [];
    if (lane.shaded[at] === "1") words.push(data.shadedAs);
    if (at >= lane.cells.length) return [...words, "ended"];
    words.push(lane.hidden ? "blinded" : data.levels[lane.cells[at]].word);
    for (const [metric, values] of lane.focus) {
      if (values[at] !== null) words.push(`${lane.focus.length > 1 ? metric : "focus"} ${(values[at] / 100).toFixed(2)}`);
    }
    const near = Math.max(lane.step, span() / 200);
    words.push(...lane.moments.filter(([moment]) => Math.abs(moment - time) <= near).map(([, text]) => text));
    const part = lane.parts.find(([from, to]) => from <= time && time < to);
    if (part) words.push(`${part[3]}: ${data.levels[part[2]].word} ${part[4]}`);
    const cue = lane.cues.findLast(([moment]) => moment < (at + 1) * lane.step);
    if (cue && !part) words.push(`after ${cue[1]}`);
    return words;
  }

  function faultWords(lane, at) {
    if (at >= lane.faults[0].length) return ["ended"];
    const found = data.faults.slice(1).flatMap(([word], index) => {
      const names = lane.channels.filter((_, channel) => +lane.faults[channel][at] === index + 1);
      return names.length ? [`${word}: ${names.length === lane.channels.length ? "every channel" : names.join(", ")}`] : [];
    });
    return found.length ? found : ["every channel usable"];
  }

  function reading(lane) {
    if (view.cursor === null) return "";
    const at = Math.floor(view.cursor / lane.step + 1e-9);
    const words = lane.faults ? faultWords(lane, at) : cellWords(lane, at, view.cursor);
    return [clock(lane.start + at * lane.step), ...words].join(" \u00b7 ");
  }

  // Drawing. A lane is a stack of rows, each a height and what draws it.

  class Painter {
    constructor(canvas, lane, width, height) {
      const ratio = devicePixelRatio;
      [canvas.width, canvas.height] = [Math.round(width * ratio), Math.round(height * ratio)];
      Object.assign(this, { lane, width, room: width - LEFT - RIGHT, pen: canvas.getContext("2d") });
      this.pen.scale(ratio, ratio);
      this.pen.font = "11px system-ui, sans-serif";
      this.pen.textBaseline = "middle";
      this.size = Math.max(1, Math.ceil(span() / lane.step / this.room));
    }

    x(time) {
      return LEFT + clamp((time - view.from) / span(), 0, 1) * this.room;
    }

    // Calls back for each stretch of cells in view that is about a pixel wide, or for each cell if that is wider.
    bins(count, visit, size = this.size) {
      const step = this.lane.step, last = Math.min(count, Math.ceil(view.to / step));
      for (let first = Math.floor(view.from / step / size) * size; first < last; first += size) {
        const stop = Math.min(count, first + size);
        visit(first, stop, this.x(first * step), this.x(stop * step));
      }
    }

    box(left, right, top, height, colour, alpha = 1) {
      const snap = (x) => Math.round(x * devicePixelRatio) / devicePixelRatio;
      Object.assign(this.pen, { fillStyle: colour, globalAlpha: alpha });
      this.pen.fillRect(snap(left), top, Math.max(snap(right) - snap(left), 1 / devicePixelRatio), height);
      this.pen.globalAlpha = 1;
    }

    text(text, x, y, align = "left", colour = QUIET) {
      Object.assign(this.pen, { fillStyle: colour, textAlign: align });
      this.pen.fillText(text, x, y);
    }

    measure(text) {
      return this.pen.measureText(text).width;
    }

    // The text, cut to fit. Nothing, if too little of it would.
    cut(text, room) {
      if (this.measure(text) <= room) return text;
      const letters = [...text].slice(0, Math.max(0, Math.floor(room / 3)));
      while (letters.length > 2 && this.measure(`${letters.join("")}\u2026`) > room) letters.pop();
      return letters.length > 2 ? `${letters.join("")}\u2026` : "";
    }

    title(text, y) {
      this.text(this.cut(text, LEFT - 5), LEFT - 5, y, "right");
    }

    inView(events) {
      return events.filter(([time]) => view.from <= time && time <= view.to);
    }

    cues() {
      const cues = this.inView(this.lane.cues);
      return cues.length <= this.room / 8 ? cues : [];
    }
  }

  function shareOf(text, first, stop, letter) {
    let count = 0;
    for (let at = first; at < stop; at++) count += text[at] === letter;
    return count / (stop - first);
  }

  function drawCueNames(p, top, height) {
    const cues = p.cues().filter(([, name]) => !name.endsWith(" end"));
    cues.forEach(([time, name], at) => {
      const end = at + 1 < cues.length ? p.x(cues[at + 1][0]) : p.width;
      p.text(p.cut(name, end - p.x(time) - 5), p.x(time) + 2, top + height / 2);
    });
  }

  function drawMomentNames(p, top, height) {
    let free = 0;
    p.belowNames = top + height;
    for (const [time, text] of p.inView(p.lane.moments)) {
      const width = p.measure(text), left = clamp(p.x(time) - width / 2, 0, p.width - width);
      if (left < free) continue;
      p.text(text, left, top + height / 2, "left", data.mark);
      free = left + width + 8;
    }
  }

  // Where cells share a pixel: their median, in a band that holds the middle 80% of them.
  function drawCurve(p, values, y, isFirst) {
    const line = new Path2D(), dots = [], size = p.size > 1 || span() / p.lane.step > p.room / 2 ? 3 * p.size : 1;
    let isJoined = false;
    p.bins(values.length, (first, stop, left, right) => {
      const known = Int32Array.from(values.slice(first, stop).filter((value) => value !== null)).sort();
      const at = (share) => y(known[Math.round(share * (known.length - 1))] / 100), x = (left + right) / 2;
      if (known.length) {
        if (known.length > 1) p.box(left, right, at(0.9), at(0.1) - at(0.9), data.ink, 0.18);
        line[isJoined ? "lineTo" : "moveTo"](x, at(0.5));
        if (!isJoined || right - left > 6) dots.push([x, at(0.5), right - left > 6 ? 1.8 : 0.7]);
      }
      isJoined = known.length > 0;
    }, size);
    Object.assign(p.pen, { strokeStyle: data.ink, lineWidth: 1.1, lineJoin: "round" });
    p.pen.setLineDash(isFirst ? [] : [2, 3]);
    p.pen.stroke(line);
    for (const [x, height, radius] of dots) p.box(x - radius, x + radius, height - radius, 2 * radius, data.ink);
  }

  function drawFocus(p, top, height) {
    const y = (focus) => top + 4 + (1 - clamp(focus, 0, 1)) * (height - 12), [low, high] = data.thresholds;
    p.box(LEFT, LEFT + p.room, y(1), y(high) - y(1), data.levels["+"].colour, 0.1);
    p.box(LEFT, LEFT + p.room, y(low), y(0) - y(low), data.levels["-"].colour, 0.13);
    for (const tick of [0, low, high, 1]) p.title(String(tick), y(tick));
    drawShading(p, top, height - 8, 0.18);
    for (const [time] of p.cues()) p.box(p.x(time), p.x(time) + 1, top, height - 8, data.ink, 0.25);
    p.lane.focus.forEach(([, values], at) => drawCurve(p, values, y, !at));
  }

  // However few of a pixel's cells are shaded, it shows.
  function drawShading(p, top, height, alpha = 1) {
    p.bins(p.lane.shaded.length, (first, stop, left, right) => {
      const share = shareOf(p.lane.shaded, first, stop, "1");
      if (share) p.box(left, right, top, height, data.mark, alpha * (alpha < 1 ? share : 0.5 + share / 2));
    });
  }

  function drawParts(p, top, height) {
    p.title("parts", top + height / 2 - 2);
    for (const [from, to, level] of p.lane.parts.filter(([from, to]) => to > view.from && from < view.to)) {
      const { word, colour } = data.levels[level], room = p.x(to) - p.x(from);
      p.box(p.x(from), p.x(to) - 1, top, height - 4, colour);
      const text = p.measure(word) < room - 6 ? word : room > 12 ? level.replace("-", "\u2212") : "";
      p.text(text, p.x(from) + room / 2, top + height / 2 - 1.5, "center", level === "+" ? "#fff" : data.ink);
    }
  }

  // Where cells share a pixel, each level has its share of the height.
  function drawCells(p, top, height) {
    p.title("cells", top + height / 2);
    if (p.lane.hidden) return p.text("blinded", LEFT + 4, top + height / 2);
    p.bins(p.lane.cells.length, (first, stop, left, right) => {
      let base = top + height;
      for (const symbol of "-0+!") {
        const level = data.levels[symbol], own = height * level.height * shareOf(p.lane.cells, first, stop, symbol);
        if (own) p.box(left, right, (base -= own), own, level.colour);
      }
    });
  }

  function drawFaults(p, top, height) {
    const { channels, faults, seconds } = p.lane, each = height / channels.length;
    if (seconds > view.from) p.box(LEFT, p.x(seconds), top, height, data.faults[0][1]);
    faults.forEach((codes, row) => {
      if (row % Math.ceil(11 / each) === 0) p.title(channels[row], top + Math.max(5, (row + 0.5) * each));
      p.bins(codes.length, (first, stop, left, right) => {
        let count = 0, code = 0;
        for (let at = first; at < stop; at++) if (codes[at] !== "0") [count, code] = [count + 1, +codes[at]];
        if (count) p.box(left, right, top + row * each, each, data.faults[code][1], 0.2 + (0.8 * count) / (stop - first));
      });
    });
  }

  // On the recording's own clock. Both ends are always named, so that it is plain how much is in view.
  function drawRuler(p, top) {
    const start = p.lane.start, end = LEFT + p.room;
    const [first, last] = [view.from, view.to].map((time) => clock(Math.round(start + time)));
    const least = (span() * (p.measure(last) + 22)) / p.room, step = data.tickSteps.find((one) => one >= least) ?? least;
    p.box(LEFT, end, top, 1, QUIET);
    p.text(first, LEFT, top + 12, "center");
    p.text(last, p.width, top + 12, "right");
    for (let tick = Math.ceil((start + view.from) / step) * step; tick <= start + view.to; tick += step) {
      const x = p.x(tick - start), half = p.measure(clock(tick)) / 2 + 6;
      p.box(x - 0.5, x + 0.5, top, 4, QUIET);
      const isClear = x - half > LEFT + p.measure(first) / 2 && x + half < p.width - p.measure(last);
      if (isClear) p.text(clock(tick), x, top + 12, "center");
    }
  }

  const RULER = [20, drawRuler];

  function rowsOf(lane) {
    if (lane.faults) return [[Math.min(12 * lane.channels.length, 200), drawFaults], RULER];
    return [
      lane.cues.length && lane.focus.length && [15, drawCueNames],
      lane.moments.length && [15, drawMomentNames],
      lane.shaded && [6, (p, top) => drawShading(p, top, 5)],
      lane.focus.length && [120, drawFocus],
      lane.parts.length && [20, drawParts],
      [24, drawCells],
      RULER,
    ].filter(Boolean);
  }

  // Only lanes near the screen have a canvas, so a study of thousands moves as fast as one of ten.

  const panes = new Map(), visible = new Set();
  let isDue = false;

  function paint(pane) {
    const { plot, lane, rows, height } = pane, key = [view.from, view.to, plot.clientWidth, devicePixelRatio].join();
    if (pane.painted === key || plot.clientWidth <= LEFT + RIGHT) return;
    pane.canvas ??= plot.insertBefore(document.createElement("canvas"), plot.firstChild);
    const p = new Painter(pane.canvas, lane, plot.clientWidth, height);
    rows.reduce((top, [own, draw]) => (draw(p, top, own), top + own), 0);
    for (const [time] of p.inView(lane.moments ?? [])) {
      p.box(p.x(time) - 1, p.x(time) + 1, p.belowNames, height - p.belowNames - RULER[0], data.mark);
    }
    pane.painted = key;
  }

  function overlay({ plot, cursor, readout, lane }) {
    const [from, to] = view.selection ?? [view.cursor, view.cursor], room = plot.clientWidth - LEFT - RIGHT;
    cursor.hidden = from === null || from < view.from || from > view.to;
    cursor.style.left = `${LEFT + ((Math.min(from, to) - view.from) / span()) * room}px`;
    cursor.style.width = `${(Math.abs(to - from) / span()) * room}px`;
    const text = reading(lane);
    if (readout.textContent !== text) readout.textContent = text;
  }

  function refresh() {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      visible.forEach(paint);
      visible.forEach(overlay);
      const start = data.lanes.every((lane) => lane.start === data.lanes[0].start) ? data.lanes[0].start : 0;
      const [from, to] = [view.from, view.to].map((time) => clock(Math.round(start + time)));
      const stop = view.stop === null ? "" : `, ${view.stop + 1} of ${data.stops.length}`;
      controls.querySelector("output").textContent = `${from} to ${to}${stop}`;
      Object.assign(controls.querySelector(".extent div").style, {
        marginLeft: `${(100 * view.from) / whole}%`,
        width: `${(100 * span()) / whole}%`,
      });
    });
  }

  // Moving

  const allowed = (length) => clamp(length, Math.min(whole, FEWEST_CELLS * finest), whole);

  function show(from, length) {
    length = allowed(length);
    view.from = clamp(from, 0, whole - length);
    view.to = view.from + length;
    view.stop = null;
    refresh();
  }

  function point(time) {
    view.cursor = time === null ? null : clamp(time, 0, whole - finest / 2);
    refresh();
  }

  const isInView = (time) => time !== null && view.from <= time && time <= view.to;
  const anchor = () => (isInView(view.cursor) ? view.cursor : view.from + span() / 2);
  const pan = (share) => show(view.from + share * span(), span());

  function zoom(factor, about = anchor()) {
    const length = allowed(span() * factor);
    show(about - ((about - view.from) * length) / span(), length);
  }

  function frame(from, to) {
    const length = allowed(Math.max(1.5 * (to - from), 40 * finest));
    show((from + to - length) / 2, length);
    point(from + (to > from ? finest / 2 : 0));
  }

  function visit(direction) {
    const count = data.stops.length, here = span() < whole ? anchor() : direction > 0 ? -1 : Infinity;
    if (!count) return;
    const nearest = direction > 0 ? data.stops.findIndex(([from]) => from > here) : data.stops.findLastIndex(([from]) => from < here);
    const at = view.stop !== null ? (view.stop + direction + count) % count : nearest >= 0 ? nearest : direction > 0 ? 0 : count - 1;
    frame(...data.stops[at]);
    view.stop = at;
  }

  function walk(time) {
    point(time);
    if (!isInView(view.cursor)) show(view.cursor - span() / 2, span());
  }

  function step(lane, direction) {
    const cells = Math.max(1, Math.floor(span() / lane.step / 100));
    const at = isInView(view.cursor) ? Math.floor(view.cursor / lane.step) + direction * cells : Math.ceil(view.from / lane.step);
    walk((at + 0.5) * lane.step);
  }

  const ACTIONS = {
    in: () => zoom(0.5),
    out: () => zoom(2),
    whole: () => show(0, whole),
    earlier: () => pan(-0.5),
    later: () => pan(0.5),
    previous: () => visit(-1),
    next: () => visit(1),
    start: () => walk(0),
    end: () => walk(whole),
    clear: () => point(null),
  };
  const KEYS = { "+": "in", "=": "in", "-": "out", 0: "whole", p: "previous", n: "next", Home: "start", End: "end", Escape: "clear" };

  function onKey(event, lane) {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(direction || KEYS[event.key])) return;
    event.preventDefault();
    if (!direction) ACTIONS[KEYS[event.key]]();
    else if (event.shiftKey) pan(direction / 2);
    else step(lane, direction);
  }

  // A drag pans. With nowhere to pan to, a mouse picks a stretch and a finger reads values.
  function listen({ plot, lane, readout }) {
    const down = new Map(), room = () => plot.clientWidth - LEFT - RIGHT;
    const place = (event) => (event.clientX - plot.getBoundingClientRect().left - LEFT) / room();
    const timeAt = (event) => view.from + clamp(place(event), 0, 1) * span();
    let isPicking = false;
    plot.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      plot.setPointerCapture(event.pointerId);
      down.set(event.pointerId, { place: place(event), time: view.from + place(event) * span() });
      isPicking = event.pointerType === "mouse" && (event.shiftKey || span() >= whole);
      point(timeAt(event));
    });
    plot.addEventListener("pointermove", (event) => {
      const own = down.get(event.pointerId), [a, b] = down.values();
      if (own) own.place = place(event);
      if (own && b) {
        const length = allowed(Math.abs(b.time - a.time) / Math.max(Math.abs(b.place - a.place), 0.01));
        return show((a.time + b.time - (a.place + b.place) * length) / 2, length);
      }
      if (own && isPicking) view.selection = [clamp(own.time, view.from, view.to), timeAt(event)];
      else if (own) show(own.time - own.place * span(), span());
      point(timeAt(event));
    });
    for (const name of ["pointerup", "pointercancel"]) {
      plot.addEventListener(name, (event) => {
        const [from, to] = view.selection ?? [0, 0];
        down.delete(event.pointerId);
        for (const other of down.values()) other.time = view.from + other.place * span();
        view.selection = null;
        if ((Math.abs(to - from) / span()) * room() > LEAST_DRAG) show(Math.min(from, to), Math.abs(to - from));
        refresh();
      });
    }
    plot.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && point(null));
    plot.addEventListener("dblclick", (event) => zoom(event.shiftKey ? 2 : 0.5, timeAt(event)));
    plot.addEventListener("wheel", (event) => {
      const unit = event.deltaMode ? 30 : 1, across = event.deltaX || (event.shiftKey ? event.deltaY : 0);
      if (event.ctrlKey || event.metaKey) zoom(Math.exp(clamp(unit * event.deltaY, -40, 40) / 100), timeAt(event));
      else if (event.shiftKey || Math.abs(across) > Math.abs(event.deltaY)) pan((unit * across) / room());
      else return; // the page scrolls
      event.preventDefault();
    }, { passive: false });
    plot.addEventListener("keydown", (event) => onKey(event, lane));
    plot.addEventListener("focus", () => readout.setAttribute("aria-live", "polite"));
    plot.addEventListener("blur", () => readout.removeAttribute("aria-live"));
  }

  const watcher = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      const pane = panes.get(target);
      visible[isIntersecting ? "add" : "delete"](pane);
      if (isIntersecting) continue;
      pane.canvas?.remove();
      pane.canvas = pane.painted = null;
    }
    refresh();
  }, { rootMargin: "600px" });

  for (const element of document.querySelectorAll("[data-lane]")) {
    const lane = data.lanes[element.dataset.lane], rows = rowsOf(lane), height = rows.reduce((sum, [own]) => sum + own, 0);
    const [plot, cursor, readout] = [".plot", ".cursor", ".readout"].map((name) => element.querySelector(name));
    const pane = { plot, cursor, readout, lane, rows, height };
    plot.style.height = `${height}px`;
    panes.set(plot, pane);
    listen(pane);
    watcher.observe(plot);
  }
  document.addEventListener("click", (event) => {
    const { act, span: stretch } = event.target.closest("button")?.dataset ?? {};
    if (act) ACTIONS[act]();
    if (!stretch) return;
    frame(...stretch.split(" ").map(Number));
    const [first] = panes.keys();
    first.scrollIntoView();
    first.focus({ preventScroll: true });
  });
  addEventListener("resize", refresh);
  document.documentElement.classList.add("scripted");
  refresh();
})();
