// What the walk player and the scatter share: mounting, buttons and the canvas.
// Users' text reaches the page only as text nodes.

export const TAU = 2 * Math.PI;
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
export const mix = (a, b, share) => a + (b - a) * share;
export const ease = (share) => share * share * (3 - 2 * share);
export const number = (value) =>
  value.toLocaleString("en", Number.isInteger(value) ? {} : { maximumSignificantDigits: 3 });
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const shortened = (text) =>
  text.length > 24 ? `${text.slice(0, 23).toWellFormed()}…` : text;
export const reducedMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

// Turn `create(emit) -> {root, update, destroy}` into `mount(element, data, emit) -> cleanup`.
// Hosts call `mount` again with each new `data`, which may leave out the parts sent before.
export function mounter(create) {
  const mounted = new WeakMap();
  return (element, data, emit = () => {}) => {
    if (!mounted.has(element)) {
      const fresh = { parts: new Map() };
      fresh.view = create((name, value) => fresh.emit(name, value));
      element.append(fresh.view.root);
      mounted.set(element, fresh);
    }
    const self = mounted.get(element);
    self.emit = (name, value) => emit(name, { ...value, ...data.echo, graph: data.graph });
    if (data.height) self.view.root.style.height = `var(--dw-height, ${data.height}px)`;
    const parts = Object.entries(data.parts).map(([id, part]) => [
      id,
      self.parts.get(id) ?? unpack(part),
    ]);
    self.parts = new Map(parts);
    if (parts.every(([, part]) => part)) self.view.update(data, self.parts);
    else self.emit("missing", {});
    return () => {
      self.view.destroy();
      self.view.root.remove();
      mounted.delete(element);
    };
  };
}

const ARRAYS = { u2: Uint16Array, i4: Int32Array, f4: Float32Array };

function unpack(value) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(unpack);
  if (value.dtype) {
    const text = atob(value.base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return new ARRAYS[value.dtype](bytes.buffer);
  }
  const part = Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unpack(item)]));
  if (part.grid)
    part.xy = Float32Array.from(part.grid, (cell) => (cell === 65535 ? NaN : cell / 32767 - 1));
  return part;
}

// Components that show the same graph tell each other what is hovered, chosen or isolated.
export function link(listener) {
  const hear = ({ detail }) => detail.sender !== listener && listener(detail);
  window.addEventListener("deepwalk-node", hear);
  return {
    tell: (detail) =>
      window.dispatchEvent(
        new CustomEvent("deepwalk-node", { detail: { ...detail, sender: listener } }),
      ),
    close: () => window.removeEventListener("deepwalk-node", hear),
  };
}

export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function svgElement(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  element.append(...children);
  return element;
}

const svg = (className, viewBox, d) =>
  svgElement("svg", { class: className, viewBox }, svgElement("path", { d }));

const ICONS = {
  play: "M5 3l8 5-8 5z",
  pause: "M4.5 3.5h1.5v9H4.5zM10 3.5h1.5v9H10z",
  back: "M10 3L5 8l5 5",
  forward: "M6 3l5 5-5 5",
  skip: "M3.5 3l5 5-5 5M12 3v10",
  plus: "M3 8h10M8 3v10",
  minus: "M3 8h10",
  fit: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4",
  lasso: "M4 10C0 7 3 2 9 2c7 0 7 8-1 9-5 0-5-3-3-2s1 4-1 5",
  save: "M8 2v8M4.5 7L8 10.5 11.5 7M3 14h10",
};

export function setIcon(button, icon, label) {
  if (button.title !== label) button.replaceChildren(svg("", "0 0 16 16", ICONS[icon]));
  return Object.assign(button, { title: label, ariaLabel: label });
}

export const iconButton = (icon, label, onclick, className = "icon") =>
  setIcon(el("button", { type: "button", className, onclick }), icon, label);

// Outlines of about equal area, by their Plotly names. Rings are one side of a two-mode graph.
export const SYMBOLS = {
  circle: "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
  square: "M-.88-.88H.88V.88H-.88z",
  "triangle-up": "M0-1.3L1.25 .9H-1.25z",
  diamond: "M0-1.25L1.25 0 0 1.25-1.25 0z",
  "triangle-down": "M0 1.3L1.25-.9H-1.25z",
  cross: "M-.4-1.2h.8v.8h.8v.8h-.8v.8h-.8v-.8h-.8v-.8h.8z",
  ring: "M-1.1 0a1.1 1.1 0 1 0 2.2 0a1.1 1.1 0 1 0-2.2 0M-.7 0a.7 .7 0 1 1 1.4 0a.7 .7 0 1 1-1.4 0",
};

export function swatch({ color, symbol }) {
  if (!color) return "";
  const picture = svg("swatch", "-1.3 -1.3 2.6 2.6", SYMBOLS[symbol]);
  picture.style.fill = color;
  return picture;
}

export const classesOf = ({ classes, starts, members }, i) =>
  starts ? Array.from(members.subarray(starts[i], starts[i + 1]), (member) => classes[member]) : [];

// What a node's tip says of its colour and shape: its classes, its side and its value.
export function factsOf(colors, i) {
  const { sides, hollow, values, ramp } = colors;
  const value = Number.isFinite(values?.[i])
    ? [{ name: `${ramp.title}: ${number(values[i])}` }]
    : [];
  return [...(sides ? [{ name: sides[hollow[i]] }] : []), ...classesOf(colors, i), ...value];
}

export const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
export const FADED = "#A3A8B1";

// For each node its symbol and its colours, of which several are drawn as the slices of a pie.
// With a class `isolated`, or some nodes `chosen`, the others are faded.
export function paintsOf(colors, count, isolated, chosen = new Set()) {
  return Array.from({ length: count }, (_, i) => {
    let own = classesOf(colors, i);
    if (isolated) own = own.filter((one) => one.name === isolated.name);
    const faded = Boolean(isolated && !own.length) || (chosen.size > 0 && !chosen.has(i));
    const symbol = colors.hollow?.[i] ? "ring" : own.length === 1 ? own[0].symbol : "circle";
    if (faded) return { symbol, colors: [FADED], faded };
    if (own.length) return { symbol, colors: own.map((one) => one.color), faded };
    const known = colors.ramp && !Number.isNaN(colors.values[i]);
    return {
      symbol,
      colors: [known ? onRamp(colors.ramp, colors.values[i]) : colors.plain],
      faded,
    };
  });
}

function onRamp({ low, high, log, colors }, value) {
  const warp = log ? Math.log : Number;
  const share = low === high ? 0.5 : (warp(value) - warp(low)) / (warp(high) - warp(low)) || 0;
  const place = clamp(share, 0, 0.9999) * (colors.length - 1);
  const [below, above] = [0, 1].map((k) => channels(colors[Math.floor(place) + k]));
  const rgb = below.reduce((sum, c, k) => (sum << 8) | mix(c, above[k], place % 1), 1);
  return `#${rgb.toString(16).slice(1)}`;
}

export function circle(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, TAU);
}

// A canvas that follows its box and can be zoomed and panned by pointer, button and key.
// `on` has draw(milliseconds), which returns true while it wants more frames; hover(x, y);
// click(x, y); key(name), which returns true for a key it used; and perhaps drag(x, y) and drop().
export function createStage(description, on) {
  const canvas = el("canvas", { tabIndex: 0, role: "application", ariaLabel: description });
  const tip = el("div", { className: "tip", role: "status", hidden: true });
  const fit = iconButton("fit", "Fit to view", () => stage.zoomBy(0));
  const tools = el(
    "div",
    { className: "tools" },
    iconButton("plus", "Zoom in", () => stage.zoomBy(1.6)),
    iconButton("minus", "Zoom out", () => stage.zoomBy(1 / 1.6)),
    fit,
  );
  const head = el("div", { className: "head" }, tools); // above the canvas, so it hides nothing
  const box = el("div", { className: "stage" }, canvas, tip);
  const context = canvas.getContext("2d");
  let request = 0,
    lastFrame = null,
    press = null;

  const stage = {
    head,
    box,
    canvas,
    context,
    tools,
    width: 0,
    height: 0,
    zoom: 1,
    panX: 0,
    panY: 0,
    redraw() {
      request ||= requestAnimationFrame(frame);
    },
    // Keep the point (x, y) where it is; at the least zoom, everything is in view.
    zoomBy(factor, x = stage.width / 2, y = stage.height / 2) {
      const zoom = clamp(stage.zoom * factor, 1, 200),
        change = zoom / stage.zoom;
      stage.panX = zoom > 1 ? mix(x - stage.width / 2, stage.panX, change) : 0;
      stage.panY = zoom > 1 ? mix(y - stage.height / 2, stage.panY, change) : 0;
      stage.zoom = box.dataset.zoom = zoom;
      stage.redraw();
    },
    showTip(x, y, name, facts, detail = "") {
      const lines = facts.slice(0, 6).map((one) => el("div", {}, swatch(one), one.name));
      if (facts.length > 6) lines.push(el("div", {}, `and ${facts.length - 6} more`));
      const next = [el("b", {}, name), ...lines, el("div", {}, detail)];
      if (tip.textContent !== next.map((line) => line.textContent).join(""))
        tip.replaceChildren(...next);
      tip.hidden = false;
      const left = x + 14 + tip.offsetWidth > stage.width ? x - 14 - tip.offsetWidth : x + 14;
      tip.style.left = `${Math.max(2, left)}px`;
      tip.style.top = `${clamp(y - 12, 2, stage.height - tip.offsetHeight - 2)}px`;
    },
    hideTip() {
      tip.hidden = true;
    },
    // Text with a halo of the page's colour, to stay legible over marks.
    label(text, x, y, align = "left") {
      Object.assign(context, { textAlign: align, textBaseline: "middle", lineJoin: "round" });
      Object.assign(context, { lineWidth: 3, strokeStyle: stage.paper, fillStyle: stage.ink });
      context.strokeText(shortened(text), x, y);
      context.fillText(shortened(text), x, y);
    },
    ring(x, y, radius, color, lineWidth) {
      circle(context, x, y, radius);
      Object.assign(context, { strokeStyle: stage.paper, lineWidth: lineWidth + 2 }).stroke();
      Object.assign(context, { strokeStyle: color, lineWidth }).stroke();
    },
    rule(x, y, width, height, globalAlpha) {
      Object.assign(context, { globalAlpha, fillStyle: stage.ink }).fillRect(x, y, width, height);
      context.globalAlpha = 1;
    },
    destroy() {
      resizes.disconnect();
      cancelAnimationFrame(request);
      request = -1;
    },
  };

  function frame(now) {
    request = 0;
    const { clientWidth: width, clientHeight: height } = box;
    if (!width || !height) return;
    const ratio = Math.min(devicePixelRatio, 2),
      style = getComputedStyle(box.parentNode);
    const [across, down] = [Math.round(width * ratio), Math.round(height * ratio)];
    if (canvas.width !== across || canvas.height !== down)
      Object.assign(canvas, { width: across, height: down });
    Object.assign(stage, { width, height, ratio, ink: style.color, paper: style.backgroundColor });
    Object.assign(stage, {
      accent: style.accentColor,
      em: parseFloat(style.fontSize),
      font: style.fontFamily,
    });
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.font = `${0.9 * stage.em}px ${stage.font}`;
    const more = on.draw(Math.min(now - (lastFrame ?? now), 250));
    lastFrame = more ? now : null;
    if (more) stage.redraw();
  }

  function pan(right, down) {
    if (stage.zoom === 1) return;
    stage.panX += right;
    stage.panY += down;
    stage.redraw();
  }

  canvas.onpointerdown = ({ pointerId, offsetX: x, offsetY: y, button }) => {
    if (button) return;
    canvas.setPointerCapture(pointerId);
    press = { x, y, dragging: false };
  };
  canvas.onpointermove = ({ offsetX: x, offsetY: y }) => {
    if (!press) return on.hover(x, y);
    if (!press.dragging && Math.hypot(x - press.x, y - press.y) < 4) return;
    if (!on.drag?.(x, y)) pan(x - press.x, y - press.y);
    press = { x, y, dragging: true };
  };
  canvas.onpointerup = ({ offsetX: x, offsetY: y }) => {
    if (press?.dragging) on.drop?.();
    else if (press) on.click(x, y);
    press = null;
  };
  canvas.onpointercancel = () => (press = null); // the browser took the swipe, to scroll
  canvas.onpointerleave = canvas.onblur = () => on.hover(NaN, NaN);
  canvas.addEventListener(
    "wheel",
    (event) => {
      // The page scrolls past a picture that is not in use. A pinch comes as the wheel with Ctrl.
      const inUse = stage.zoom > 1 || (event.deltaY < 0 && canvas.matches(":focus"));
      if (!inUse && !event.ctrlKey) return;
      event.preventDefault();
      stage.zoomBy(Math.exp(-clamp(event.deltaY, -100, 100) / 300), event.offsetX, event.offsetY);
    },
    { passive: false },
  );
  canvas.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const factor = { "+": 1.6, "=": 1.6, "-": 1 / 1.6, 0: 0 }[event.key];
    const shift = {
      ArrowLeft: [40, 0],
      ArrowRight: [-40, 0],
      ArrowUp: [0, 40],
      ArrowDown: [0, -40],
    }[event.key];
    if (factor !== undefined) stage.zoomBy(factor);
    else if (event.shiftKey && shift) pan(...shift);
    else if (!on.key(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  const resizes = new ResizeObserver(stage.redraw);
  resizes.observe(box);
  return stage;
}

// The place of the point nearest to (x, y) among flat screen positions, or -1.
export function nearest(screen, x, y, reach, allowed = () => true) {
  let best = -1,
    least = reach * reach;
  for (let i = 0; i < screen.length / 2; i++) {
    const distance = (screen[2 * i] - x) ** 2 + (screen[2 * i + 1] - y) ** 2;
    if (distance < least && allowed(i)) [best, least] = [i, distance];
  }
  return best;
}
