// The live scatter. Its data is made by scatter.py.
// Emits "picked" {row, lassoed} when the data asks for reports.
import {
  SYMBOLS, TAU, circle, clamp, classesOf, createStage, ease, el, iconButton, link, mix, mounter,
  nearest, number, reducedMotion, setIcon, swatch,
} from "./toolkit.js";

const TWEEN = 600; // milliseconds from one frame to the next
const CATCH_UP = 3000; // however many frames are waiting, they take no longer than this
const REPLAY = 7000;
const MOST_NAMES = 100; // names are written when no more points than this are in view
const MOST_IN_LEGEND = 200;

export const mount = mounter((emit) => {
  let data, nodes, colors, paints, frames = [];
  let at = 0, goal = 0, pace = 0, following = true, replaying = false; // the timeline, in frames
  let shown = null, leaving = null, arrived = 1; // `leaving` blends into a frame of another list
  let screen = new Float32Array(), faded = null, painted = "";
  let hovered = -1, chosen = -1, isolated = null, lassoed = [], loop = null, lassoing = false;

  const stage = createStage(
    "Scatter plot of the nodes. Arrow keys move between nodes, Enter picks one, plus and minus zoom.",
    { draw, hover: (x, y) => hover(pointAt(x, y)), click: (x, y) => choose(pointAt(x, y)), key, drag, drop },
  );
  const painter = createPainter();
  const note = el("div");
  const legend = el("div", { className: "legend", role: "group", ariaLabel: "Legend" });
  const play = iconButton("play", "Replay", replay, "icon main");
  const slider = el("input", { type: "range", min: 0, step: "any", ariaLabel: "Timeline" });
  const caption = el("span", { className: "status" });
  const timeline = el("div", { className: "bar" }, play, slider, caption);
  const lone = el("div", { className: "corner top" });
  const lasso = iconButton("lasso", "Lasso", () => {
    lasso.ariaPressed = lassoing = !lassoing;
    stage.canvas.style.touchAction = lassoing ? "none" : "";
  });
  stage.tools.append(lasso, iconButton("save", "Save as PNG", savePicture));
  stage.box.append(note, lone);
  const root = el("div", { className: "dw dw-scatter" }, stage.box, legend, timeline);
  const others = link(({ graph, kind, row }) => {
    if (graph !== data?.graph) return;
    if (kind === "hover") hovered = nodes.rows.indexOf(row);
    else if (!data.report) chosen = nodes.rows.indexOf(row);
    stage.redraw();
  });

  slider.oninput = () => {
    at = Number(slider.value);
    travel(at, 0);
    following = false;
  };
  slider.onchange = () => travel(Math.round(at), TWEEN); // in-between pictures are only tweens
  slider.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    travel(clamp(Math.round(goal) + step, 0, frames.length - 1), TWEEN);
  };

  function update(next, parts) {
    const nextNodes = parts.get(next.nodes), nextColors = parts.get(next.colors);
    const otherNodes = nextNodes !== nodes;
    if (otherNodes) changeNodes(nextNodes, next.graph === data?.graph);
    if (otherNodes || nextColors !== colors) changeColors(nextColors);
    data = next;
    if (next.frames.length) changeFrames(next.frames.map((id) => parts.get(id)), next.captions);
    note.textContent = next.note;
    note.className = frames.length ? "corner bottom" : "corner middle";
    lasso.hidden = !next.lasso;
    timeline.hidden = frames.length < 2;
    slider.max = Math.max(frames.length - 1, 1);
    Object.assign(root.dataset, { frames: frames.length, points: nodes.rows.length });
    stage.redraw();
  }

  function changeNodes(next, sameGraph) {
    const places = new Map(sameGraph ? Array.from(next.rows, (row, i) => [row, i]) : []);
    chosen = places.get(nodes?.rows[chosen]) ?? -1;
    lassoed = lassoed.map((i) => places.get(nodes.rows[i])).filter((i) => i !== undefined);
    [nodes, frames, shown, leaving, hovered, following] = [next, [], null, null, -1, true];
    screen = new Float32Array(2 * next.rows.length).fill(NaN);
    if (!sameGraph) stage.zoomBy(0);
  }

  function changeColors(next) {
    colors = next;
    isolated = next.classes.find((one) => one.name === isolated?.name) ?? null;
    legend.replaceChildren(...(next.ramp ? [rampKey(next.ramp)] : classKeys(next, isolate)));
    restyle();
  }

  function changeFrames(next, captions) {
    const last = next.length - 1, here = Math.ceil(at);
    if (!frames.length) at = 0;
    else if (next[here] !== frames[here]?.positions) {
      [leaving, arrived] = [shown, reducedMotion() ? 1 : 0];
      following ||= here > last;
      at = goal = following ? last : here;
    }
    const restart = !frames.length || goal !== last;
    frames = next.map((positions, i) => ({ positions, caption: captions[i] }));
    if (replaying) goal = last;
    else if (following && restart) travel(last, Math.min(CATCH_UP, TWEEN * (last - at)));
    painted = "";
  }

  function travel(frame, milliseconds) {
    [goal, replaying, following] = [frame, false, frame === frames.length - 1];
    if (reducedMotion() || !milliseconds) at = goal;
    pace = Math.abs(goal - at) / (milliseconds || 1);
    stage.redraw();
  }

  function replay() {
    if (replaying) return travel(Math.round(at), TWEEN / 2);
    const last = frames.length - 1;
    if (at >= last) at = 0;
    [goal, replaying, following, pace] = [last, true, true, Math.max(last / REPLAY, 0.4 / TWEEN)];
    stage.redraw();
  }

  function isolate(one) {
    isolated = one === isolated ? null : one;
    restyle();
  }

  function restyle() {
    paints = paintsOf(colors, nodes.rows.length, isolated);
    const inside = new Set(lassoed);
    const outside = (i) =>
      (inside.size > 0 && !inside.has(i)) || (isolated && !classesOf(colors, i).includes(isolated));
    faded = Uint8Array.from(nodes.rows, (_, i) => (outside(i) ? 1 : 0));
    for (const button of legend.querySelectorAll("button")) button.ariaPressed = button.value === isolated?.name;
    painted = "";
    stage.redraw();
  }

  function pointAt(x, y) {
    return nearest(screen, x, y, 14, (i) => !faded[i]);
  }

  function tell(kind, i) {
    others.tell({ kind, graph: data.graph, row: nodes.rows[i] ?? null, name: nodes.names[i] });
  }

  function hover(i) {
    stage.canvas.style.cursor = lassoing ? "crosshair" : i < 0 ? "" : "pointer";
    if (i === hovered) return;
    hovered = i;
    tell("hover", i);
    stage.redraw();
  }

  function choose(i) {
    if (!data) return;
    chosen = i;
    if (i < 0) lassoed = [];
    tell("choose", i);
    report();
  }

  function report() {
    if (data.report) emit("picked", { row: nodes.rows[chosen] ?? null, lassoed: lassoed.map((i) => nodes.rows[i]) });
    restyle();
  }

  function key(name) {
    const towards = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[name];
    if (towards) {
      const [x, y] = hovered < 0 ? [stage.width / 2, stage.height / 2] : screen.subarray(2 * hovered);
      const lies = (i) => (screen[2 * i] - x) * towards[0] + (screen[2 * i + 1] - y) * towards[1] > 0;
      const next = nearest(screen, x, y, Infinity, (i) => !faded[i] && (hovered < 0 || lies(i)));
      if (next >= 0) hover(next);
    } else if (name === "Enter" || name === "Escape") choose(name === "Enter" ? hovered : -1);
    else return false;
    return true;
  }

  function drag(x, y) {
    if (!lassoing || !data.lasso) return false;
    (loop ??= []).push([x, y]);
    stage.redraw();
    return true;
  }

  function drop() {
    if (!loop) return;
    const wanted = (i) => !isolated || classesOf(colors, i).includes(isolated);
    lassoed = [...nodes.rows.keys()].filter((i) => encloses(loop, screen[2 * i], screen[2 * i + 1]) && wanted(i));
    loop = null;
    report();
  }

  function advance(elapsed) {
    at += clamp(goal - at, -pace * elapsed, pace * elapsed);
    if (Math.abs(goal - at) < 1e-6) [at, replaying] = [goal, false];
    arrived = Math.min(1, arrived + elapsed / TWEEN);
    const frame = Math.round(at), place = reducedMotion() && replaying ? frame : at;
    slider.value = at;
    slider.ariaValueText = caption.textContent = frames[frame].caption;
    lone.textContent = timeline.hidden ? frames[frame].caption : "";
    setIcon(play, ...(replaying ? ["pause", "Pause the replay"] : ["play", "Replay"]));
    Object.assign(root.dataset, { frame, chosen: nodes.rows[chosen] ?? "", moving: at !== goal || arrived < 1 });
    return place;
  }

  function draw(elapsed) {
    const { context, width, height, zoom, panX, panY } = stage;
    context.clearRect(0, 0, width, height);
    if (!frames.length) return false;
    const place = advance(elapsed), count = nodes.rows.length;
    const radius = clamp(0.075 * Math.sqrt((width * height * zoom) / count) + 0.9, 1, 0.55 * stage.em);
    const state = [place, arrived, width, height, stage.ratio, zoom, panX, panY, stage.paper].join();
    if (state !== painted) {
      shown = between(frames[Math.floor(place)].positions, frames[Math.ceil(place)].positions, place % 1);
      if (leaving && arrived < 1) shown = between(leaving, shown, ease(arrived));
      const { scale, x, y } = viewOf(stage, shown);
      for (let i = 0; i < 2 * count; i += 2) {
        screen[i] = x + scale * shown.xy[i];
        screen[i + 1] = y - scale * shown.xy[i + 1];
      }
      painter.paint(stage, screen, radius, paints, faded);
      painted = state;
    }
    painter.show(stage);
    if (data.axes) drawAxes(stage, shown);
    drawMarks(radius);
    return at !== goal || arrived < 1;
  }

  function drawMarks(radius) {
    const { context } = stage;
    const lit = data.highlight.slice(0, 300).map((row) => nodes.rows.indexOf(row));
    const ring = (i, color, lineWidth) => {
      if (i < 0) return;
      circle(context, screen[2 * i], screen[2 * i + 1], Math.max(radius, 3) + 2.5);
      Object.assign(context, { strokeStyle: color, lineWidth }).stroke();
    };
    lit.forEach((i, rank) => ring(i, rank ? stage.accent : stage.ink, rank ? 1.5 : 2.5));
    ring(chosen, stage.ink, 2.5);
    ring(hovered, stage.ink, 1.5);
    const inView = [];
    for (let i = 0; i < faded.length && inView.length <= MOST_NAMES; i++) {
      const x = screen[2 * i], y = screen[2 * i + 1];
      if (!faded[i] && x > 0 && y > 0 && x < stage.width && y < stage.height) inView.push(i);
    }
    const few = inView.length <= MOST_NAMES ? inView : [];
    drawNames(stage, screen, nodes.names, [chosen, ...lit].filter((i) => i >= 0), few, radius);
    if (loop) {
      context.beginPath();
      for (const [x, y] of loop) context.lineTo(x, y);
      context.closePath();
      Object.assign(context, { strokeStyle: stage.accent, lineWidth: 1.5 }).stroke();
    }
    if (hovered < 0) return stage.hideTip();
    const value = colors.values?.[hovered];
    const detail = Number.isFinite(value) ? `${colors.ramp.title}: ${number(value)}` : "";
    stage.showTip(screen[2 * hovered], screen[2 * hovered + 1], nodes.names[hovered], classesOf(colors, hovered), detail);
  }

  function savePicture() {
    pictureWithKey(stage, colors, frames[Math.round(at)]?.caption ?? "").toBlob((blob) => {
      const href = URL.createObjectURL(blob);
      el("a", { href, download: "embedding.png" }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    });
  }

  return { root, update, destroy: () => (stage.destroy(), others.close()) };
});

// ---- Geometry ----

function between(from, to, share) {
  if (!share) return from;
  const blend = (name) => from[name].map((value, i) => mix(value, to[name][i], share));
  return { xy: blend("xy"), half: blend("half"), centre: blend("centre"), unit: mix(from.unit, to.unit, share) };
}

// Pixels to a unit of `xy`, the same along both axes, and where its origin falls.
function viewOf({ width, height, zoom, panX, panY }, { half }) {
  const fit = Math.min((width / 2 - 36) / half[0], (height / 2 - 22) / half[1], width);
  return { scale: fit * zoom, x: width / 2 + panX - 8, y: height / 2 + panY };
}

function encloses(loop, x, y) {
  let inside = false;
  for (let i = 0, j = loop.length - 1; i < loop.length; j = i++) {
    const a = loop[i], b = loop[j];
    if (a[1] > y !== b[1] > y && x < mix(a[0], b[0], (y - a[1]) / (b[1] - a[1]))) inside = !inside;
  }
  return inside;
}

// ---- Points ----

const channels = (hex) => [1, 3, 5].map((start) => parseInt(hex.slice(start, start + 2), 16));
const pixel = ([red, green, blue]) => red | (green << 8) | (blue << 16);

// For each point, its symbol and its colours: several are drawn as the slices of a pie.
function paintsOf(colors, count, isolated) {
  const paint = (symbol, ...hexes) => ({ symbol, inks: hexes.map((hex) => pixel(channels(hex))) });
  const plain = paint("circle", colors.plain);
  if (colors.ramp) {
    const { low, high, log } = colors.ramp, stops = colors.ramp.colors.map(channels);
    const warp = log ? Math.log : Number;
    return Array.from(colors.values, (value) => {
      if (Number.isNaN(value)) return plain;
      const share = clamp((warp(value) - warp(low)) / (warp(high) - warp(low)) || 0, 0, 0.9999);
      const place = share * (stops.length - 1), below = Math.floor(place);
      return { symbol: "circle", inks: [pixel(stops[below].map((c, k) => mix(c, stops[below + 1][k], place % 1)))] };
    });
  }
  const single = new Map(colors.classes.map((one) => [one, paint(one.symbol, one.color)]));
  return Array.from({ length: count }, (_, i) => {
    const own = classesOf(colors, i);
    if (own.includes(isolated)) return single.get(isolated);
    return own.length > 1 ? paint("circle", ...own.map((one) => one.color)) : (single.get(own[0]) ?? plain);
  });
}

// Stamps points straight into pixels. With 100,000 of them that is far faster than canvas paths,
// and it needs no WebGL, which browsers ration and some lecture-room machines lack.
function createPainter() {
  const scratch = el("canvas", { width: 48, height: 48 }).getContext("2d", { willReadFrequently: true });
  let image, stamps, stampsFor;

  // The pixels that a symbol covers, as (offset, opacity, angle) triples, at 3 x 3 sub-pixel shifts.
  function stampsOf(symbol, radius, stride) {
    return Array.from({ length: 9 }, (_, shift) => {
      scratch.reset();
      scratch.setTransform(radius, 0, 0, radius, 24 + ((shift % 3) + 0.5) / 3, 24 + (Math.floor(shift / 3) + 0.5) / 3);
      scratch.fill(new Path2D(SYMBOLS[symbol]));
      const covered = scratch.getImageData(0, 0, 48, 48).data, triples = [];
      for (let i = 0; i < 48 * 48; i++) {
        const x = (i % 48) - 24, y = Math.floor(i / 48) - 24, opacity = covered[4 * i + 3];
        if (opacity > 12) triples.push(y * stride + x, opacity, (Math.atan2(-x, y) / TAU + 0.5) * 255);
      }
      return Int32Array.from(triples);
    });
  }

  function paint({ canvas, ratio, paper }, screen, size, paints, faded) {
    const radius = Math.min(Math.round(size * ratio * 4) / 4, 17), margin = 48;
    const width = canvas.width + 2 * margin, height = canvas.height + 2 * margin, count = paints.length;
    if (image?.width !== width || image?.height !== height) image = new ImageData(width, height);
    if (stampsFor !== `${radius} ${width}`) [stamps, stampsFor] = [{}, `${radius} ${width}`];
    scratch.reset();
    Object.assign(scratch, { fillStyle: paper }).fillRect(0, 0, 1, 1);
    const pixels = new Int32Array(image.data.buffer).fill(pixel(scratch.getImageData(0, 0, 1, 1).data) | 0xff000000);
    // Rows often come sorted by class; a scattered order keeps the last class from hiding the rest.
    const hop = count % 7919 ? 7919 : 1;
    for (const dim of faded.includes(1) ? [1, 0] : [0]) {
      const strength = dim ? 60 : count > 20_000 ? 180 : 230;
      for (let n = 0, i = 0; n < count; n++, i = (i + hop) % count) {
        const x = screen[2 * i] * ratio + margin, y = screen[2 * i + 1] * ratio + margin;
        if (faded[i] !== dim || !(x > 24 && y > 24 && x < width - 24 && y < height - 24)) continue;
        const { symbol, inks } = paints[i], centre = (y | 0) * width + (x | 0);
        const stamp = (stamps[symbol] ??= stampsOf(symbol, radius, width))[(((y * 3) | 0) % 3) * 3 + (((x * 3) | 0) % 3)];
        for (let k = 0; k < stamp.length; k += 3) {
          const ink = dim ? 0xb1a8a3 : inks[(stamp[k + 2] * inks.length) >> 8];
          const under = pixels[centre + stamp[k]], over = (stamp[k + 1] * strength) >> 8, rest = 256 - over;
          const redAndBlue = (Math.imul(ink & 0xff00ff, over) + Math.imul(under & 0xff00ff, rest)) >>> 8;
          const green = ((ink & 0xff00) * over + (under & 0xff00) * rest) >>> 8;
          pixels[centre + stamp[k]] = 0xff000000 | (redAndBlue & 0xff00ff) | (green & 0xff00);
        }
      }
    }
  }

  return { paint, show: ({ context }) => context.putImageData(image, -48, -48) };
}

// ---- Text and keys ----

// Names of `wanted` points, then of `optional` ones, where they cover no other name or point.
function drawNames(stage, screen, names, wanted, optional, radius) {
  const taken = optional.map((i) => ({ left: screen[2 * i] - radius, right: screen[2 * i] + radius, y: screen[2 * i + 1] }));
  for (const i of new Set([...wanted, ...optional])) {
    const x = screen[2 * i], y = screen[2 * i + 1], gap = Math.max(radius, 3) + (wanted.includes(i) ? 6 : 3);
    const width = stage.context.measureText(names[i].slice(0, 24)).width;
    const free = (left) => left > 0 && left + width < stage.width - 30 &&
      !taken.some((box) => Math.abs(box.y - y) < 0.85 * stage.em && box.left < left + width && left < box.right);
    const left = [x + gap, x - gap - width].find(free) ?? (i === wanted[0] ? x + gap : null);
    if (left === null) continue;
    taken.push({ left, right: left + width, y });
    stage.label(names[i], left, y);
  }
}

function drawAxes(stage, shown) {
  const { context, width, height } = stage, view = viewOf(stage, shown);
  const perUnit = view.scale / shown.unit;
  const x0 = view.x - shown.centre[0] * perUnit, y0 = view.y + shown.centre[1] * perUnit;
  const power = 10 ** Math.floor(Math.log10(60 / perUnit));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power * perUnit >= 60), gap = step * perUnit;
  const line = (tick, ...box) => {
    Object.assign(context, { globalAlpha: tick ? 0.07 : 0.25, fillStyle: stage.ink }).fillRect(...box);
    context.globalAlpha = 0.55;
  };
  for (let tick = Math.ceil(-x0 / gap); x0 + tick * gap < width; tick++) {
    line(tick, Math.round(x0 + tick * gap), 0, 1, height);
    stage.label(number(tick * step || 0), x0 + tick * gap + 4, clamp(y0 + 10, 30, height - 28));
  }
  for (let tick = Math.ceil(-y0 / gap); y0 + tick * gap < height; tick++) {
    line(tick, 0, Math.round(y0 + tick * gap), width, 1);
    if (tick) stage.label(number(-tick * step), clamp(x0 + 4, 4, width - 64), y0 + tick * gap + 10);
  }
  context.globalAlpha = 1;
}

// Every class in its own order or, if there are too many, the largest.
function listed(classes) {
  const largest = new Set(classes.toSorted((a, b) => b.size - a.size).slice(0, MOST_IN_LEGEND));
  return classes.filter((one) => largest.has(one));
}

function classKeys({ classes, starts, plain }, isolate) {
  const keys = listed(classes).map((one) =>
    el("button",
      { type: "button", value: one.name, title: `${one.name}: ${number(one.size)} nodes. Click to isolate.`, onclick: () => isolate(one) },
      swatch(one), el("span", { className: "name" }, one.name)));
  const remark = (...content) => keys.push(el("span", { className: "ramp" }, ...content));
  if (classes.length > keys.length) remark(`and ${number(classes.length - keys.length)} smaller classes`);
  if (starts?.some((start, i) => start === starts[i + 1])) remark(swatch({ color: plain, symbol: "circle" }), "no label");
  if (starts?.some((start, i) => starts[i + 1] - start > 1)) remark("◔ several labels");
  return keys;
}

function rampKey({ title, low, high, log, colors }) {
  const bar = el("i");
  bar.style.background = `linear-gradient(to right, ${colors})`;
  return el("span", { className: "ramp" }, el("b", {}, title), number(low), bar, number(high), log ? " (log scale)" : "");
}

// The plot with its caption and key beneath, so that the file stands alone.
function pictureWithKey({ canvas, width, height, ratio, ink, paper, font }, { classes, ramp }, caption) {
  const steps = ramp?.colors.map((color, i, { length }) => {
    const share = i / (length - 1);
    const value = ramp.log ? ramp.low * (ramp.high / ramp.low) ** share : mix(ramp.low, ramp.high, share);
    return { color, symbol: "circle", name: number(value) };
  });
  const picture = el("canvas"), context = picture.getContext("2d");
  context.font = `13px ${font}`;
  let x = 12, y = height + 34;
  const keys = (steps ?? listed(classes)).map((one) => {
    const room = context.measureText(one.name).width + 28;
    if (x > 12 && x + room > width) [x, y] = [12, y + 20];
    return { ...one, x: (x += room) - room, y };
  });
  Object.assign(picture, { width: canvas.width, height: (y + 16) * ratio });
  Object.assign(context, { fillStyle: paper }).fillRect(0, 0, picture.width, picture.height);
  context.drawImage(canvas, 0, 0);
  context.scale(ratio, ratio);
  Object.assign(context, { fillStyle: ink, font: `13px ${font}`, textBaseline: "middle" });
  context.fillText([caption, ramp?.title].filter(Boolean).join(" · "), 12, height + 12);
  for (const one of keys) context.fillText(one.name, one.x + 15, one.y);
  for (const one of keys) {
    context.setTransform(4.5 * ratio, 0, 0, 4.5 * ratio, (one.x + 5) * ratio, one.y * ratio);
    Object.assign(context, { fillStyle: one.color }).fill(new Path2D(SYMBOLS[one.symbol]));
  }
  return picture;
}
