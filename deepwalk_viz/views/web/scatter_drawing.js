// The scatter's picture: its points, names, axes and legend.
import {
  SYMBOLS,
  TAU,
  channels,
  clamp,
  counted,
  el,
  mix,
  number,
  shortened,
  swatch,
} from "./stage.js";

// The places among the plotted `rows` of those `wanted` rows that are plotted.
export function placesOf(wanted, rows) {
  const places = new Map(wanted.map((row) => [row, -1]));
  if (places.size) rows.forEach((row, i) => places.has(row) && places.set(row, i));
  return [...places.values()].filter((i) => i >= 0);
}

export function between(from, to, share) {
  if (!share) return from;
  const blend = (name) => {
    const values = from[name].slice(),
      goals = to[name];
    for (let i = 0; i < values.length; i++) values[i] += (goals[i] - values[i]) * share;
    return values;
  };
  return {
    xy: blend("xy"),
    half: blend("half"),
    centre: blend("centre"),
    unit: mix(from.unit, to.unit, share),
  };
}

// Pixels to a unit of `xy`, the same along both axes, and where its origin falls.
export function viewOf({ width, height, zoom, panX, panY }, { half }) {
  const fit = Math.min((width / 2 - 22) / half[0], (height / 2 - 14) / half[1], width);
  return { scale: fit * zoom, x: width / 2 + panX, y: height / 2 + panY };
}

export function encloses(loop, x, y) {
  let inside = false;
  for (let i = 0, j = loop.length - 1; i < loop.length; j = i++) {
    const a = loop[i],
      b = loop[j];
    if (a[1] > y !== b[1] > y && x < mix(a[0], b[0], (y - a[1]) / (b[1] - a[1]))) inside = !inside;
  }
  return inside;
}

// Faded points come first. Rows are often sorted by class, so the order is scattered too, which
// keeps the last class from hiding the rest.
export function drawingOrder(paints) {
  const count = paints.length,
    hop = count % 7919 ? 7919 : 1; // a prime, so that every point is reached once
  const order = Array.from(paints, (_, n) => (n * hop) % count);
  return [...order.filter((i) => paints[i].faded), ...order.filter((i) => !paints[i].faded)];
}

const pixel = ([red, green, blue]) => red | (green << 8) | (blue << 16);

// Stamps points straight into pixels. With 100,000 of them that is far faster than canvas paths,
// and it needs no WebGL, which browsers ration and some lecture-room machines lack.
export function createPainter() {
  const scratch = el("canvas", { width: 48, height: 48 }).getContext("2d", {
    willReadFrequently: true,
  });
  let image, stamps, stampsFor, paints, inks, order;

  // The pixels that a symbol covers, as (offset, opacity, angle) triples, at 3 x 3 sub-pixel shifts.
  function stampsOf(symbol, radius, stride) {
    return Array.from({ length: 9 }, (_, shift) => {
      scratch.reset();
      scratch.setTransform(
        radius,
        0,
        0,
        radius,
        24 + ((shift % 3) + 0.5) / 3,
        24 + (Math.floor(shift / 3) + 0.5) / 3,
      );
      scratch.fill(new Path2D(SYMBOLS[symbol]));
      const covered = scratch.getImageData(0, 0, 48, 48).data,
        triples = [];
      for (let i = 0; i < 48 * 48; i++) {
        const x = (i % 48) - 24,
          y = Math.floor(i / 48) - 24,
          opacity = covered[4 * i + 3];
        if (opacity > 12)
          triples.push(y * stride + x, opacity, (Math.atan2(-x, y) / TAU + 0.5) * 255);
      }
      return Int32Array.from(triples);
    });
  }

  function paint({ canvas, ratio, paper }, screen, size) {
    const radius = Math.min(Math.round(size * ratio * 4) / 4, 17),
      margin = 48;
    const width = canvas.width + 2 * margin,
      height = canvas.height + 2 * margin;
    if (image?.width !== width || image?.height !== height) image = new ImageData(width, height);
    if (stampsFor !== `${radius} ${width}`) [stamps, stampsFor] = [{}, `${radius} ${width}`];
    scratch.reset();
    Object.assign(scratch, { fillStyle: paper }).fillRect(0, 0, 1, 1);
    const pixels = new Int32Array(image.data.buffer).fill(
      pixel(scratch.getImageData(0, 0, 1, 1).data) | 0xff000000,
    );
    for (const i of order) {
      const x = screen[2 * i] * ratio + margin,
        y = screen[2 * i + 1] * ratio + margin;
      if (!(x > 24 && y > 24 && x < width - 24 && y < height - 24)) continue;
      const { symbol, faded } = paints[i],
        own = inks[i],
        centre = (y | 0) * width + (x | 0);
      const strength = faded ? 60 : paints.length > 20_000 ? 180 : 230;
      const shift = (((y * 3) | 0) % 3) * 3 + (((x * 3) | 0) % 3);
      const stamp = (stamps[symbol] ??= stampsOf(symbol, radius, width))[shift];
      for (let k = 0; k < stamp.length; k += 3) {
        const ink = own[(stamp[k + 2] * own.length) >> 8];
        const under = pixels[centre + stamp[k]],
          over = (stamp[k + 1] * strength) >> 8,
          rest = 256 - over;
        const redAndBlue =
          (Math.imul(ink & 0xff00ff, over) + Math.imul(under & 0xff00ff, rest)) >>> 8;
        const green = ((ink & 0xff00) * over + (under & 0xff00) * rest) >>> 8;
        pixels[centre + stamp[k]] = 0xff000000 | (redAndBlue & 0xff00ff) | (green & 0xff00);
      }
    }
  }

  function restyle(next) {
    const known = {};
    [paints, order] = [next, drawingOrder(next)];
    inks = next.map(({ colors }) => (known[colors] ??= colors.map((hex) => pixel(channels(hex)))));
  }

  return { restyle, paint, show: ({ context }) => context.putImageData(image, -48, -48) };
}

const MAX_IN_LEGEND = 200;

// Names of `wanted` points, then of `optional` ones, where they cover no other name or point.
export function drawNames(stage, screen, names, wanted, optional, radius) {
  const taken = optional.map((i) => ({
    left: screen[2 * i] - radius,
    right: screen[2 * i] + radius,
    y: screen[2 * i + 1],
  }));
  for (const i of new Set([...wanted, ...optional])) {
    const x = screen[2 * i],
      y = screen[2 * i + 1],
      gap = Math.max(radius, 3) + (wanted.includes(i) ? 6 : 3);
    const width = stage.context.measureText(shortened(names[i])).width;
    const free = (left) =>
      left > 0 &&
      left + width < stage.width &&
      !taken.some(
        (box) =>
          Math.abs(box.y - y) < 0.85 * stage.em && box.left < left + width && left < box.right,
      );
    const left = [x + gap, x - gap - width].find(free) ?? (i === wanted[0] ? x + gap : null);
    if (left === null) continue;
    taken.push({ left, right: left + width, y });
    stage.label(shortened(names[i]), left, y);
  }
}

export function drawAxes(stage, shown) {
  const { width, height } = stage,
    view = viewOf(stage, shown);
  const perUnit = view.scale / shown.unit;
  const x0 = view.x - shown.centre[0] * perUnit,
    y0 = view.y + shown.centre[1] * perUnit;
  const power = 10 ** Math.floor(Math.log10(60 / perUnit));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power * perUnit >= 60),
    gap = step * perUnit;
  const line = (tick, ...box) => {
    stage.rule(...box, tick ? 0.07 : 0.25);
    stage.context.globalAlpha = 0.55; // for its number
  };
  for (let tick = Math.ceil(-x0 / gap); x0 + tick * gap < width; tick++) {
    line(tick, Math.round(x0 + tick * gap), 0, 1, height);
    stage.label(number(tick * step || 0), x0 + tick * gap + 4, clamp(y0 + 10, 10, height - 10));
  }
  for (let tick = Math.ceil(-y0 / gap); y0 + tick * gap < height; tick++) {
    line(tick, 0, Math.round(y0 + tick * gap), width, 1);
    if (tick) stage.label(number(-tick * step), clamp(x0 + 4, 4, width - 64), y0 + tick * gap + 10);
  }
  stage.context.globalAlpha = 1;
}

// What the legend lists: a few classes in their own order, or many by size; then remarks.
export function keysOf({ classes, starts, plain, sides, hollow }) {
  const ordered = classes.length > 20 ? classes.toSorted((a, b) => b.size - a.size) : classes;
  const keys = ordered.slice(0, MAX_IN_LEGEND);
  const rest = classes.length - keys.length;
  if (rest) keys.push({ name: `and ${number(rest)} more` });
  if (starts?.some((start, i) => start === starts[i + 1] && !hollow?.[i]))
    keys.push({ name: "no label", color: plain, symbol: "circle" });
  if (starts?.some((start, i) => starts[i + 1] - start > 1))
    keys.push({ name: "◔ several labels" });
  const shapes = (sides ?? []).map((name, k) => ({ name, symbol: k ? "ring" : "circle" }));
  return [
    ...shapes.map((shape) => ({ ...shape, color: classes.length ? "#7B818C" : plain })),
    ...keys,
  ];
}

export function classKeys(colors, isolate) {
  return keysOf(colors).map((one) => {
    const content = [swatch(one), el("span", { className: "name" }, one.name)];
    if (!one.size) return el("span", { className: "ramp" }, ...content);
    const title = `${one.name}: ${counted(one.size, "node")}. Click to isolate.`;
    const properties = { type: "button", value: one.name, title, onclick: () => isolate(one) };
    return el("button", properties, ...content);
  });
}

export function rampKey({ title, low, high, log, colors }) {
  const bar = el("i");
  bar.style.background = `linear-gradient(to right, ${colors})`;
  const ends = [number(low), bar, number(high), log ? " (log scale)" : ""];
  return el("span", { className: "ramp" }, el("b", {}, title), ...ends);
}
