// The live scatter. Its data is made by scatter.py.
// Emits "picked" {row, lassoed} when the data asks for reports.
import {
  clamp,
  classesOf,
  createStage,
  ease,
  el,
  factsOf,
  iconButton,
  link,
  mounter,
  nearest,
  paintsOf,
  reducedMotion,
  setIcon,
} from "./stage.js";
import {
  between,
  classKeys,
  createPainter,
  drawAxes,
  drawNames,
  encloses,
  placesOf,
  rampKey,
  viewOf,
} from "./scatter_drawing.js";
import { frameOf, savePng, saveSvg } from "./scatter_saving.js";

const TWEEN = 600; // milliseconds from one frame to the next
const CATCH_UP = 3000; // however many frames are waiting, they take no longer than this
const REPLAY = 7000;
const MAX_NAMES = 100; // names are written when no more points than this are in view

export const mount = mounter((emit) => {
  let data,
    nodes,
    colors,
    paints,
    frames = [];
  let at = 0,
    goal = 0,
    pace = 0,
    following = true,
    replaying = false; // the timeline, in frames
  let shown = null,
    leaving = null,
    arrived = 1; // `leaving` blends into a frame of another list
  let screen = new Float32Array(),
    radius = 1,
    painted = "";
  let hovered = -1,
    chosen = -1,
    isolated = null,
    lit = [],
    lassoed = [],
    loop = null,
    lassoing = false;

  const stage = createStage(
    "Scatter plot of the nodes. Arrow keys move between nodes, Enter picks one, plus and minus zoom.",
    {
      draw,
      hover: (x, y) => hover(pointAt(x, y)),
      click: (x, y) => choose(pointAt(x, y)),
      key,
      drag,
      drop,
    },
  );
  const painter = createPainter();
  const note = el("div");
  const legend = el("div", { className: "legend", role: "group", ariaLabel: "Legend" });
  const play = iconButton("play", "Replay", replay, "icon main");
  const slider = el("input", { type: "range", min: 0, step: "any", ariaLabel: "Timeline" });
  const caption = el("span", { className: "status" });
  const timeline = el("div", { className: "bar" }, play, slider);
  const lasso = iconButton("lasso", "Lasso", () => {
    lasso.ariaPressed = root.dataset.lassoing = lassoing = !lassoing;
  });
  const savers = Object.entries({ PNG: savePng, SVG: saveSvg }).map(([name, save]) => {
    const onclick = () =>
      save(frameOf(stage, colors, caption.textContent, drawGuides), {
        ...stage,
        screen,
        radius,
        paints,
      });
    const button = iconButton("save", `Save as ${name}`, onclick, "icon worded");
    button.append(name);
    return button;
  });
  stage.tools.append(lasso, ...savers);
  stage.head.prepend(caption);
  const root = el(
    "div",
    { className: "dw dw-scatter" },
    stage.head,
    stage.box,
    note,
    legend,
    timeline,
  );
  const others = link(({ graph, kind, row }) => {
    if (graph !== data?.graph) return;
    if (kind === "hover") hovered = nodes.rows.indexOf(row);
    else if (kind === "choose" && !data.report) chosen = nodes.rows.indexOf(row);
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
    const nextNodes = parts.get(next.nodes),
      nextColors = parts.get(next.colors);
    const otherNodes = nextNodes !== nodes;
    if (otherNodes) changeNodes(nextNodes, next.graph === data?.graph);
    if (otherNodes || nextColors !== colors) changeColors(nextColors);
    lit = placesOf(next.highlight, nodes.rows);
    if (next.report && `${next.highlight}` !== `${data?.highlight}`) chosen = lit[0] ?? -1;
    if (next.lassoed && (otherNodes || next.lassoed !== data?.lassoed)) {
      lassoed = placesOf([...parts.get(next.lassoed).rows], nodes.rows);
      restyle();
    }
    data = next;
    const positions = next.frames.map((id) => parts.get(id));
    if (positions.length) changeFrames(positions, next.captions);
    note.textContent = next.note;
    note.className = frames.length ? "note" : "note middle";
    if (!frames.length) caption.textContent = "";
    stage.tools.hidden = !frames.length;
    lasso.hidden = !next.lasso;
    timeline.hidden = frames.length < 2;
    slider.max = Math.max(frames.length - 1, 1);
    Object.assign(root.dataset, { frames: frames.length, points: nodes.rows.length });
    stage.redraw();
  }

  function changeNodes(next, sameGraph) {
    const rowsOf = (places) => (sameGraph ? places.map((i) => nodes.rows[i]) : []);
    chosen = placesOf(rowsOf([chosen]), next.rows)[0] ?? -1;
    lassoed = placesOf(rowsOf(lassoed), next.rows);
    [nodes, frames, shown, leaving, hovered, following] = [next, [], null, null, -1, true];
    screen = new Float32Array(2 * next.rows.length).fill(NaN);
    if (!sameGraph) stage.zoomBy(0);
  }

  function changeColors(next) {
    colors = next;
    const kept = next.classes.find((one) => one.name === isolated?.name) ?? null;
    if (isolated && !kept) others.tell({ kind: "isolate", graph: data.graph });
    isolated = kept;
    legend.replaceChildren(...(next.ramp ? [rampKey(next.ramp)] : classKeys(next, isolate)));
    restyle();
  }

  function changeFrames(next, captions) {
    const last = next.length - 1,
      here = Math.ceil(at);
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
    others.tell({ kind: "isolate", graph: data.graph, name: isolated?.name });
    restyle();
  }

  function restyle() {
    paints = paintsOf(colors, nodes.rows.length, isolated, new Set(lassoed));
    painter.restyle(paints);
    for (const button of legend.querySelectorAll("button"))
      button.ariaPressed = button.value === isolated?.name;
    painted = "";
    stage.redraw();
  }

  const isClear = (i) => !paints[i].faded;

  function pointAt(x, y) {
    return nearest(screen, x, y, 14, isClear);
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
    report();
    // The player then asks for walks, and Streamlit answers only one of two messages sent at once.
    setTimeout(() => tell("choose", i), 50);
  }

  function report() {
    const picked = { row: nodes.rows[chosen] ?? null, lassoed: lassoed.map((i) => nodes.rows[i]) };
    if (data.report) emit("picked", { ...picked, time: Date.now() }); // a second click is news too
    restyle();
  }

  function key(name) {
    const towards = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[
      name
    ];
    if (towards) {
      const [x, y] =
        hovered < 0 ? [stage.width / 2, stage.height / 2] : screen.subarray(2 * hovered);
      const lies = (i) =>
        (screen[2 * i] - x) * towards[0] + (screen[2 * i + 1] - y) * towards[1] > 0;
      const next = nearest(screen, x, y, Infinity, (i) => isClear(i) && (hovered < 0 || lies(i)));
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
    lassoed = [...nodes.rows.keys()].filter(
      (i) => encloses(loop, screen[2 * i], screen[2 * i + 1]) && wanted(i),
    );
    loop = null;
    report();
  }

  function advance(elapsed) {
    at += clamp(goal - at, -pace * elapsed, pace * elapsed);
    if (Math.abs(goal - at) < 1e-6) [at, replaying] = [goal, false];
    arrived = Math.min(1, arrived + elapsed / TWEEN);
    const frame = Math.round(at),
      place = reducedMotion() && replaying ? frame : at;
    slider.value = at;
    slider.style.setProperty("--played", `${(100 * at) / slider.max}%`);
    slider.ariaValueText = caption.textContent = frames[frame].caption;
    setIcon(play, ...(replaying ? ["pause", "Pause the replay"] : ["play", "Replay"]));
    Object.assign(root.dataset, {
      frame,
      chosen: nodes.rows[chosen] ?? "",
      lassoed: lassoed.length,
      moving: at !== goal || arrived < 1,
    });
    return place;
  }

  function draw(elapsed) {
    const { context, width, height, zoom, panX, panY } = stage;
    context.clearRect(0, 0, width, height);
    if (!frames.length) return false;
    const place = advance(elapsed),
      count = nodes.rows.length;
    const room = Math.sqrt((width * height * zoom) / count);
    radius = clamp(0.075 * room + Math.min(0.9, 0.2 * room), 0.75, 0.55 * stage.em);
    const state = [
      place,
      arrived,
      width,
      height,
      stage.ratio,
      zoom,
      panX,
      panY,
      stage.paper,
    ].join();
    if (state !== painted) {
      shown = between(
        frames[Math.floor(place)].positions,
        frames[Math.ceil(place)].positions,
        place % 1,
      );
      if (leaving && arrived < 1) shown = between(leaving, shown, ease(arrived));
      const { scale, x, y } = viewOf(stage, shown);
      for (let i = 0; i < 2 * count; i += 2) {
        screen[i] = x + scale * shown.xy[i];
        screen[i + 1] = y - scale * shown.xy[i + 1];
      }
      painter.paint(stage, screen, radius);
      painted = state;
    }
    painter.show(stage);
    drawGuides(stage);
    drawPointer();
    return at !== goal || arrived < 1;
  }

  // The axes, rings and names, with the stage or another pen that has its methods.
  function drawGuides(pen) {
    if (data.axes) drawAxes(pen, shown);
    lit.forEach((i, rank) => ring(pen, i, rank ? pen.accent : pen.ink, rank ? 1.5 : 2.5));
    ring(pen, chosen, pen.ink, 2.5);
    const inView = [];
    for (let i = 0; i < paints.length && inView.length <= MAX_NAMES; i++) {
      const x = screen[2 * i],
        y = screen[2 * i + 1];
      if (isClear(i) && x > 0 && y > 0 && x < pen.width && y < pen.height) inView.push(i);
    }
    const wanted = [chosen, ...lit.slice(0, MAX_NAMES)].filter((i) => i >= 0);
    drawNames(pen, screen, nodes.names, wanted, inView.length <= MAX_NAMES ? inView : [], radius);
  }

  function ring(pen, i, ...style) {
    if (i >= 0) pen.ring(screen[2 * i], screen[2 * i + 1], Math.max(radius, 3) + 2.5, ...style);
  }

  function drawPointer() {
    const { context } = stage;
    ring(stage, hovered, stage.ink, 1.5);
    if (loop) {
      context.beginPath();
      for (const [x, y] of loop) context.lineTo(x, y);
      context.closePath();
      Object.assign(context, { strokeStyle: stage.accent, lineWidth: 1.5 }).stroke();
    }
    if (hovered < 0) return stage.hideTip();
    const [x, y] = screen.subarray(2 * hovered);
    stage.showTip(x, y, nodes.names[hovered], factsOf(colors, hovered));
  }

  return { root, update, destroy: () => (stage.destroy(), others.close()) };
});
