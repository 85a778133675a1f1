// What the walk player and the scatter share. Users' text reaches the page only as text nodes.

export const TAU = 2 * Math.PI;
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
export const mix = (a, b, share) => a + (b - a) * share;
export const ease = (share) => share * share * (3 - 2 * share);
export const number = (value) =>
  value.toLocaleString("en", Number.isInteger(value) ? {} : { maximumSignificantDigits: 3 });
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

// Components that show the same graph tell each other which node is hovered or chosen.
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

function svg(className, viewBox, outline) {
  const [picture, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  picture.setAttribute("class", className);
  picture.setAttribute("viewBox", viewBox);
  path.setAttribute("d", outline);
  picture.append(path);
  return picture;
}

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

// Outlines of about equal area, by their Plotly names.
export const SYMBOLS = {
  circle: "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
  square: "M-.88-.88H.88V.88H-.88z",
  "triangle-up": "M0-1.3L1.25 .9H-1.25z",
  diamond: "M0-1.25L1.25 0 0 1.25-1.25 0z",
  "triangle-down": "M0 1.3L1.25-.9H-1.25z",
  cross: "M-.4-1.2h.8v.8h.8v.8h-.8v.8h-.8v-.8h-.8v-.8h.8z",
};

export function swatch({ color, symbol }) {
  const picture = svg("swatch", "-1.3 -1.3 2.6 2.6", SYMBOLS[symbol]);
  picture.style.fill = color;
  return picture;
}

export const classesOf = ({ classes, starts, members }, i) =>
  starts ? Array.from(members.subarray(starts[i], starts[i + 1]), (member) => classes[member]) : [];
