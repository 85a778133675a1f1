// The scatter's names, axes, legend and PNG.
import { SYMBOLS, clamp, el, mix, number, swatch } from "./toolkit.js";
import { viewOf } from "./scatter_points.js";

const MOST_IN_LEGEND = 200;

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
  const largest = new Set(classes.toSorted((a, b) => b.size - a.size).slice(0, MOST_IN_LEGEND));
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
