// The scatter's picture: its points, names, axes and legend.
import { SYMBOLS, TAU, clamp, classesOf, el, mix, number, swatch } from "./stage.js";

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
  const fit = Math.min((width / 2 - 36) / half[0], (height / 2 - 22) / half[1], width);
  return { scale: fit * zoom, x: width / 2 + panX - 8, y: height / 2 + panY };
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

const channels = (hex) => [1, 3, 5].map((start) => parseInt(hex.slice(start, start + 2), 16));
const pixel = ([red, green, blue]) => red | (green << 8) | (blue << 16);

// For each point, its symbol and its colours: several are drawn as the slices of a pie.
export function paintsOf(colors, count, isolated) {
  const paint = (symbol, ...hexes) => ({ symbol, inks: hexes.map((hex) => pixel(channels(hex))) });
  const plain = paint("circle", colors.plain);
  if (colors.ramp) {
    const { low, high, log } = colors.ramp,
      stops = colors.ramp.colors.map(channels);
    const warp = log ? Math.log : Number;
    return Array.from(colors.values, (value) => {
      if (Number.isNaN(value)) return plain;
      const share = clamp((warp(value) - warp(low)) / (warp(high) - warp(low)) || 0, 0, 0.9999);
      const place = share * (stops.length - 1),
        below = Math.floor(place);
      return {
        symbol: "circle",
        inks: [pixel(stops[below].map((c, k) => mix(c, stops[below + 1][k], place % 1)))],
      };
    });
  }
  const single = new Map(colors.classes.map((one) => [one, paint(one.symbol, one.color)]));
  return Array.from({ length: count }, (_, i) => {
    const own = classesOf(colors, i);
    if (own.includes(isolated)) return single.get(isolated);
    return own.length > 1
      ? paint("circle", ...own.map((one) => one.color))
      : (single.get(own[0]) ?? plain);
  });
}

// Stamps points straight into pixels. With 100,000 of them that is far faster than canvas paths,
// and it needs no WebGL, which browsers ration and some lecture-room machines lack.
export function createPainter() {
  const scratch = el("canvas", { width: 48, height: 48 }).getContext("2d", {
    willReadFrequently: true,
  });
  let image, stamps, stampsFor;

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

  function paint({ canvas, ratio, paper }, screen, size, paints, faded) {
    const radius = Math.min(Math.round(size * ratio * 4) / 4, 17),
      margin = 48;
    const width = canvas.width + 2 * margin,
      height = canvas.height + 2 * margin,
      count = paints.length;
    if (image?.width !== width || image?.height !== height) image = new ImageData(width, height);
    if (stampsFor !== `${radius} ${width}`) [stamps, stampsFor] = [{}, `${radius} ${width}`];
    scratch.reset();
    Object.assign(scratch, { fillStyle: paper }).fillRect(0, 0, 1, 1);
    const pixels = new Int32Array(image.data.buffer).fill(
      pixel(scratch.getImageData(0, 0, 1, 1).data) | 0xff000000,
    );
    // Rows often come sorted by class; a scattered order keeps the last class from hiding the rest.
    const hop = count % 7919 ? 7919 : 1; // a prime, so that every point is reached once
    for (const dim of faded.includes(1) ? [1, 0] : [0]) {
      const strength = dim ? 60 : count > 20_000 ? 180 : 230;
      for (let n = 0, i = 0; n < count; n++, i = (i + hop) % count) {
        const x = screen[2 * i] * ratio + margin,
          y = screen[2 * i + 1] * ratio + margin;
        if (faded[i] !== dim || !(x > 24 && y > 24 && x < width - 24 && y < height - 24)) continue;
        const { symbol, inks } = paints[i],
          centre = (y | 0) * width + (x | 0);
        const stamp = (stamps[symbol] ??= stampsOf(symbol, radius, width))[
          (((y * 3) | 0) % 3) * 3 + (((x * 3) | 0) % 3)
        ];
        for (let k = 0; k < stamp.length; k += 3) {
          const ink = dim ? 0xb1a8a3 : inks[(stamp[k + 2] * inks.length) >> 8];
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
  }

  return { paint, show: ({ context }) => context.putImageData(image, -48, -48) };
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
    const width = stage.context.measureText(names[i].slice(0, 24)).width;
    const free = (left) =>
      left > 0 &&
      left + width < stage.width - 30 &&
      !taken.some(
        (box) =>
          Math.abs(box.y - y) < 0.85 * stage.em && box.left < left + width && left < box.right,
      );
    const left = [x + gap, x - gap - width].find(free) ?? (i === wanted[0] ? x + gap : null);
    if (left === null) continue;
    taken.push({ left, right: left + width, y });
    stage.label(names[i], left, y);
  }
}

export function drawAxes(stage, shown) {
  const { context, width, height } = stage,
    view = viewOf(stage, shown);
  const perUnit = view.scale / shown.unit;
  const x0 = view.x - shown.centre[0] * perUnit,
    y0 = view.y + shown.centre[1] * perUnit;
  const power = 10 ** Math.floor(Math.log10(60 / perUnit));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power * perUnit >= 60),
    gap = step * perUnit;
  const line = (tick, ...box) => {
    Object.assign(context, { globalAlpha: tick ? 0.07 : 0.25, fillStyle: stage.ink }).fillRect(
      ...box,
    );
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
  const largest = new Set(classes.toSorted((a, b) => b.size - a.size).slice(0, MAX_IN_LEGEND));
  return classes.filter((one) => largest.has(one));
}

export function classKeys({ classes, starts, plain }, isolate) {
  const keys = listed(classes).map((one) =>
    el(
      "button",
      {
        type: "button",
        value: one.name,
        title: `${one.name}: ${number(one.size)} nodes. Click to isolate.`,
        onclick: () => isolate(one),
      },
      swatch(one),
      el("span", { className: "name" }, one.name),
    ),
  );
  const remark = (...content) => keys.push(el("span", { className: "ramp" }, ...content));
  if (classes.length > keys.length)
    remark(`and ${number(classes.length - keys.length)} smaller classes`);
  if (starts?.some((start, i) => start === starts[i + 1]))
    remark(swatch({ color: plain, symbol: "circle" }), "no label");
  if (starts?.some((start, i) => starts[i + 1] - start > 1)) remark("◔ several labels");
  return keys;
}

export function rampKey({ title, low, high, log, colors }) {
  const bar = el("i");
  bar.style.background = `linear-gradient(to right, ${colors})`;
  return el(
    "span",
    { className: "ramp" },
    el("b", {}, title),
    number(low),
    bar,
    number(high),
    log ? " (log scale)" : "",
  );
}

// The plot with its caption and key beneath, so that the file stands alone.
export function pictureWithKey(
  { canvas, width, height, ratio, ink, paper, font },
  { classes, ramp },
  caption,
) {
  const steps = ramp?.colors.map((color, i, { length }) => {
    const share = i / (length - 1);
    const value = ramp.log
      ? ramp.low * (ramp.high / ramp.low) ** share
      : mix(ramp.low, ramp.high, share);
    return { color, symbol: "circle", name: number(value) };
  });
  const picture = el("canvas"),
    context = picture.getContext("2d");
  context.font = `13px ${font}`;
  let x = 12,
    y = height + 34;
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
