// The canvas that both components draw on.
import { TAU, clamp, el, iconButton, mix, swatch } from "./toolkit.js";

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
  const box = el("div", { className: "stage" }, canvas, tools, tip);
  const context = canvas.getContext("2d");
  let request = 0,
    lastFrame = null,
    press = null;

  const stage = {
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
      canvas.style.touchAction = zoom > 1 ? "none" : "";
      stage.redraw();
    },
    showTip(x, y, name, classes, detail) {
      const lines = classes.slice(0, 6).map((one) => el("div", {}, swatch(one), one.name));
      if (classes.length > 6) lines.push(el("div", {}, `and ${classes.length - 6} more`));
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
    label(text, x, y, align = "left", color = stage.ink) {
      Object.assign(context, { textAlign: align, textBaseline: "middle", lineJoin: "round" });
      Object.assign(context, { lineWidth: 3, strokeStyle: stage.paper, fillStyle: color });
      const short = text.length > 24 ? `${text.slice(0, 23)}…` : text;
      context.strokeText(short, x, y);
      context.fillText(short, x, y);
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
  canvas.onpointercancel = () => (press = null);
  canvas.onpointerleave = canvas.onblur = () => on.hover(NaN, NaN);
  canvas.addEventListener(
    "wheel",
    (event) => {
      if (event.deltaY > 0 && stage.zoom === 1) return; // nothing to zoom out of: let the page scroll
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
