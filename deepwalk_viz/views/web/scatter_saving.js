// The scatter as a figure for a paper, on white and with its key: an SVG or a PNG.
import { SYMBOLS, TAU, el, mix, number, svgElement } from "./stage.js";
import { createPainter, drawingOrder, keysOf } from "./scatter_drawing.js";

const INK = "#1D2433";
const PNG_SCALE = 3;
const round = (value) => +value.toFixed(2);

// Everything but the points.
// `drawGuides(pen)` adds the axes, rings and names, with a pen that has the stage's methods.
export function frameOf(stage, colors, caption, drawGuides) {
  const { width, height, context } = stage;
  const text = (words, x, y, style = {}) =>
    // XML cannot hold control characters, even escaped.
    svgElement(
      "text",
      { x: round(x), y: round(y), dy: "0.35em", ...style },
      words.replace(/[\p{Cc}\ufffe\uffff]/gu, " "),
    );

  const plot = svgElement("svg", { width, height });
  drawGuides({
    ...stage,
    ink: INK,
    label(words, x, y) {
      const halo = { stroke: "white", "stroke-width": 3, "paint-order": "stroke" };
      plot.append(text(words, x, y, { ...halo, "stroke-linejoin": "round" }));
    },
    rule: (x, y, width, height, opacity) =>
      plot.append(svgElement("rect", { x, y, width, height, opacity })),
    ring: (cx, cy, r, stroke, lineWidth) =>
      plot.append(
        svgElement("circle", { cx, cy, r, stroke, "stroke-width": lineWidth, fill: "none" }),
      ),
  });

  const key = svgElement("g", { class: "key" });
  key.append(text([caption, colors.ramp?.title].filter(Boolean).join(" · "), 12, height + 12));
  let [x, y] = [12, height + 32];
  for (const { name, color, symbol } of colors.ramp ? rampSteps(colors.ramp) : keysOf(colors)) {
    const room = 1.1 * context.measureText(name).width + 26; // a viewer may use a wider font
    if (x > 12 && x + room > width) [x, y] = [12, y + 18];
    if (color) key.append(mark({ symbol, colors: [color] }, x + 5, y, 4.5));
    key.append(text(name, x + 14, y));
    x += room;
  }
  const size = { width, height: y + 16 };
  const font = {
    "font-family": "Helvetica, Arial, sans-serif",
    "font-size": round(0.85 * stage.em),
  };
  const attributes = { ...size, ...font, viewBox: `0 0 ${width} ${size.height}`, fill: INK };
  return svgElement("svg", attributes, plot, key);
}

function mark({ symbol, colors, faded }, x, y, radius) {
  const [cx, cy, r, opacity] = [round(x), round(y), round(radius), faded ? 0.25 : 0.9];
  if (symbol === "circle" && colors.length === 1)
    return svgElement("circle", { cx, cy, r, fill: colors[0], "fill-opacity": opacity });
  const rim = (k) =>
    [Math.sin, (a) => -Math.cos(a)].map((f) => round(f((TAU * k) / colors.length)));
  const slices = colors.map((fill, k) => {
    const d = colors.length > 1 ? `M0 0L${rim(k)}A1 1 0 0 1 ${rim(k + 1)}z` : SYMBOLS[symbol];
    return svgElement("path", { d, fill });
  });
  const transform = `translate(${cx} ${cy}) scale(${r})`;
  return svgElement("g", { transform, "fill-opacity": opacity }, ...slices);
}

function rampSteps({ low, high, log, colors }) {
  return colors.map((color, i) => {
    const share = i / (colors.length - 1);
    const value = log ? low * (high / low) ** share : mix(low, high, share);
    return { color, symbol: "circle", name: number(value) };
  });
}

export function saveSvg(frame, { screen, radius, paints, width, height }) {
  const points = svgElement("g", { class: "points" });
  for (const i of drawingOrder(paints)) {
    const [x, y] = screen.subarray(2 * i, 2 * i + 2);
    if (x >= 0 && y >= 0 && x <= width && y <= height) points.append(mark(paints[i], x, y, radius));
  }
  frame.prepend(svgElement("rect", { width, height: "100%", fill: "white" }), points);
  el("a", { href: addressOf(frame), download: "embedding.svg" }).click();
}

// The points are painted as on the screen, since a browser is slow to draw a large SVG.
export async function savePng(frame, { screen, radius, paints, height }) {
  const image = el("img", { src: addressOf(frame) });
  const size = (name) => PNG_SCALE * frame.getAttribute(name);
  const canvas = el("canvas", { width: size("width"), height: size("height") });
  const [context, painter] = [canvas.getContext("2d"), createPainter()];
  painter.restyle(paints);
  painter.paint({ canvas, ratio: PNG_SCALE, paper: "white" }, screen, radius);
  painter.show({ context });
  Object.assign(context, { fillStyle: "white" }).fillRect(
    0,
    PNG_SCALE * height,
    canvas.width,
    canvas.height,
  );
  await image.decode();
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) =>
    el("a", { href: temporaryAddress(blob), download: "embedding.png" }).click(),
  );
}

const addressOf = (svg) =>
  temporaryAddress(
    new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" }),
  );

function temporaryAddress(blob) {
  const address = URL.createObjectURL(blob);
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
  return address;
}
