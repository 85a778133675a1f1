// The walk player. Its data is made by walk_player.py.
// Emits "request" {start, first} for the walks of one node, or for the next batch of the run's.
import {
  SYMBOLS, TAU, circle, clamp, classesOf, createStage, ease, el, iconButton, link, mix, mounter,
  nearest, number, reducedMotion, setIcon,
} from "./toolkit.js";

const STEP = 550; // milliseconds at 1×
const SPEEDS = [0.5, 1, 2, 4, 16, 64];
const OUTLINES = Object.fromEntries(Object.entries(SYMBOLS).map(([name, path]) => [name, new Path2D(path)]));

export const mount = mounter((emit) => {
  let data, parts, batch, walk, scene;
  let index = 0, position = 0, sinceStep = 0, playing = !reducedMotion(), waiting = false;
  let screen = new Float32Array(), hovered = -1, guest = null; // `guest` is hovered in another view
  let visits = new Map(), reached = -1; // by row; a step counts once, however often it is replayed

  const stage = createStage(
    "A random walk on the graph. Space plays or pauses, left and right step, up and down go through the nodes, Enter shows a node's walks.",
    { draw, hover: (x, y) => hover(nearest(screen, x, y, 16)), click, key },
  );
  const play = iconButton("play", "Play", () => setPlaying(!playing), "icon main");
  const speed = el("select", { ariaLabel: "Speed", title: "Speed" },
    ...SPEEDS.map((value) => el("option", { value, selected: value === 1 }, `${value}×`)));
  const status = el("span", { className: "status" });
  const sentence = el("div", { className: "sentence", role: "group", ariaLabel: "The walk as a sentence" });
  const pill = el("button", { type: "button", className: "pill", title: "Back to all walks", onclick: () => choose(null) });
  const hint = el("div", { className: "corner bottom" });
  stage.box.append(pill, hint);
  const bar = el("div", { className: "bar" }, play,
    iconButton("back", "Step back", () => stepByHand(-1)),
    iconButton("forward", "Step forward", () => stepByHand(1)),
    iconButton("skip", "Next walk", nextWalk), speed, status);
  const root = el("div", { className: "dw dw-player" }, stage.box, sentence, bar);
  const others = link(({ graph, kind, row, name }) => {
    if (graph !== data?.graph) return;
    if (kind === "choose") return request(row);
    guest = row === null ? null : { row, name };
    stage.redraw();
  });

  function update(next, nextParts) {
    const nextBatch = nextParts.get(next.walks).list;
    const continues = waiting && next.graph === data.graph && next.start?.row === data.start?.row;
    [data, parts] = [next, nextParts];
    pill.hidden = !next.start;
    pill.textContent = next.start ? `✕  Walks from ${next.start.name}` : "";
    if (nextBatch !== batch) {
      if (!continues) visits = new Map();
      batch = nextBatch;
      showWalk(0);
    }
    setPlaying(playing);
  }

  function showWalk(nextIndex) {
    [index, walk, reached, waiting] = [nextIndex, batch[nextIndex], -1, false];
    const nextScene = parts.get(walk?.scene ?? data.scene);
    if (nextScene !== scene) {
      [scene, hovered] = [nextScene, -1];
      screen = new Float32Array(2 * (scene?.rows.length ?? 0));
      stage.zoomBy(0);
    }
    sentence.replaceChildren(...Array.from(walk?.nodes ?? [], (node, place) => {
      const word = el("span", { onclick: () => (setPlaying(false), moveTo(place)) }, scene.names[node]);
      word.onpointerenter = () => hover(node);
      word.onpointerleave = () => hover(-1);
      word.style.setProperty("--class", classesOf(scene.colors, node)[0]?.color ?? scene.colors.plain);
      return word;
    }));
    sentence.classList.toggle("tall", Boolean(scene?.names.some((name) => name.length > 3)));
    if (walk) moveTo(0);
    else status.textContent = "No walk starts here";
  }

  function nextWalk() {
    const following = data.first + batch.length;
    if (index + 1 < batch.length) showWalk(index + 1);
    else if (data.start || batch.length === data.total) showWalk(0);
    else {
      showWalk(index); // something to watch until the next batch comes
      waiting = true;
      emit("request", { start: null, first: following % data.total });
    }
  }

  // The first and last place of the window that the trainer drew at this position.
  function windowEnds() {
    const radius = walk.radii[position];
    return [Math.max(0, position - radius), Math.min(walk.nodes.length - 1, position + radius)];
  }

  function moveTo(place) {
    [position, sinceStep] = [place, 0];
    while (reached < place) {
      const row = scene.rows[walk.nodes[++reached]];
      visits.set(row, (visits.get(row) ?? 0) + 1);
    }
    const [opens, closes] = windowEnds();
    [...sentence.children].forEach((word, i) => {
      const is = { word: true, ahead: i > place, centre: i === place, context: i >= opens && i <= closes, opens: i === opens, closes: i === closes };
      word.className = Object.keys(is).filter((name) => is[name]).join(" ");
    });
    const { offsetTop, offsetHeight } = sentence.children[place], line = offsetHeight / 0.9;
    const linesAbove = sentence.classList.contains("tall") || sentence.children[opens].offsetTop < offsetTop ? 1 : 0;
    sentence.scrollTop = offsetTop - linesAbove * line;
    const which = data.start ? `${index + 1}` : `${number(data.first + index + 1)} of ${number(data.total)}`;
    status.textContent = `Walk ${which} · step ${place + 1}/${number(walk.length)} · radius\u00a0${walk.radii[place]}`;
    status.title = `At each step the window's radius is drawn afresh from 1 to w = ${data.window}.`;
    Object.assign(root.dataset, { walk: data.first + index, position: place });
    stage.redraw();
  }

  function step(by) {
    if (!walk) return;
    if (position + by >= walk.nodes.length) nextWalk();
    else moveTo(Math.max(0, position + by));
  }

  function stepByHand(by) {
    setPlaying(false);
    step(by);
    if (by < 0) sinceStep = STEP;
  }

  function setPlaying(value) {
    playing = value;
    setIcon(play, ...(playing ? ["pause", "Pause"] : ["play", "Play"]));
    stage.redraw();
  }

  function request(row) {
    if (row !== (data.start?.row ?? null)) emit("request", { start: row, first: 0 });
  }

  function choose(row) {
    others.tell({ kind: "choose", graph: data.graph, row });
    request(row);
  }

  function click(x, y) {
    const node = nearest(screen, x, y, 16);
    if (node >= 0) choose(scene.rows[node]);
  }

  function hover(node) {
    if (node === hovered) return;
    hovered = node;
    stage.canvas.style.cursor = node < 0 ? "" : "pointer";
    others.tell({ kind: "hover", graph: data.graph, row: scene.rows[node] ?? null });
    stage.redraw();
  }

  function key(name) {
    const count = screen.length / 2;
    const action = {
      " ": () => setPlaying(!playing),
      ArrowLeft: () => stepByHand(-1),
      ArrowRight: () => stepByHand(1),
      ArrowDown: () => count && hover((hovered + 1) % count),
      ArrowUp: () => count && hover((Math.max(hovered, 0) + count - 1) % count),
      Enter: () => hovered >= 0 && choose(scene.rows[hovered]),
      Escape: () => choose(null),
    }[name];
    action?.();
    return Boolean(action);
  }

  function draw(elapsed) {
    sinceStep += elapsed * Number(speed.value);
    for (let due = Math.floor(sinceStep / STEP); playing && walk && due > 0; due--) step(1);
    const { context, width, height } = stage;
    context.clearRect(0, 0, width, height);
    if (!scene) return false;
    const radii = place(stage, scene, screen), lit = guest ? scene.rows.indexOf(guest.row) : hovered;
    const travelled = reducedMotion() || speed.value > 4 ? 1 : ease(Math.min(1, sinceStep / (0.7 * STEP)));
    const picture = { scene, screen, radii, visits, lit };
    drawWarmth(stage, picture);
    drawEdges(stage, picture, data.directed);
    if (walk) drawWindow(stage, picture, walk.nodes, windowEnds(), position, travelled);
    drawNodes(stage, picture);
    if (walk) drawWalker(stage, picture, walk.nodes[Math.max(0, position - 1)], walk.nodes[position], travelled);
    explain(lit);
    return Boolean(walk) && (playing || travelled < 1);
  }

  function explain(lit) {
    let text = data.scene ? "Glow counts visits. Click a node for its walks." : "This walk and a few neighbours of each node on it.";
    if (walk?.length > walk?.nodes.length) text = `The first ${walk.nodes.length} steps of each walk are shown.`;
    if (guest && lit < 0) text = `${guest.name} is not near this walk. Click it to see its walks.`;
    if (hint.textContent !== text) hint.textContent = text;
    root.dataset.lit = scene.rows[lit] ?? "";
    if (lit < 0) return stage.hideTip();
    const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
    const detail = `${counted(scene.degrees[lit], "edge")} · ${counted(visits.get(scene.rows[lit]) ?? 0, "visit")}`;
    stage.showTip(screen[2 * lit] + 4, screen[2 * lit + 1], scene.names[lit], classesOf(scene.colors, lit), detail);
  }

  return { root, update, destroy: () => (stage.destroy(), others.close()) };
});

// Fill `screen` with where the nodes fall, and return their radii. A graph drawing has no scale
// to keep, so it may stretch a little to use the room.
function place({ width, height, zoom, panX, panY, em }, { positions: { xy, half }, degrees }, screen) {
  const across = Math.min((width / 2 - 34) / half[0], width), down = Math.min((height / 2 - 26) / half[1], width);
  const scaleX = Math.min(across, 1.8 * down) * zoom, scaleY = Math.min(down, 1.8 * across) * zoom;
  for (let i = 0; i < xy.length; i += 2) {
    screen[i] = width / 2 - 8 + panX + scaleX * xy[i];
    screen[i + 1] = height / 2 - 6 + panY + scaleY * xy[i + 1];
  }
  const room = Math.sqrt((width * height * zoom) / degrees.length);
  const size = clamp(room * (degrees.length > 60 ? 0.115 : 0.135), 2.5, 0.9 * em);
  const most = Math.max(...degrees, 1);
  return Float32Array.from(degrees, (degree) => size * (0.85 + 0.5 * Math.sqrt(degree / most)));
}

const spot = (screen, node) => [screen[2 * node], screen[2 * node + 1]];

function drawWarmth({ context }, { scene, screen, radii, visits }) {
  const counts = Array.from(scene.rows, (row) => visits.get(row) ?? 0), most = Math.max(...counts, 5);
  counts.forEach((count, node) => {
    if (!count) return;
    const [x, y] = spot(screen, node), heat = count / most, reach = radii[node] + 5 + 20 * Math.sqrt(heat);
    const glow = context.createRadialGradient(x, y, radii[node] / 2, x, y, reach);
    glow.addColorStop(0, `rgba(255, ${mix(170, 70, heat)}, 40, ${0.35 + 0.5 * heat})`);
    glow.addColorStop(1, "rgba(255, 150, 40, 0)");
    circle(context, x, y, reach);
    Object.assign(context, { fillStyle: glow }).fill();
  });
}

function drawEdges({ context, ink }, { scene: { edges }, screen, radii, lit }, directed) {
  const [plain, touching] = [new Path2D(), new Path2D()];
  for (let i = 0; i < edges.length; i += 2) {
    const path = edges[i] === lit || edges[i + 1] === lit ? touching : plain;
    const [fromX, fromY] = spot(screen, edges[i]), [x, y] = spot(screen, edges[i + 1]);
    path.moveTo(fromX, fromY);
    path.lineTo(x, y);
    if (!directed) continue;
    const angle = Math.atan2(fromY - y, fromX - x), gap = radii[edges[i + 1]] + 1;
    const tipX = x + gap * Math.cos(angle), tipY = y + gap * Math.sin(angle);
    for (const barb of [angle - 0.4, angle + 0.4]) {
      path.moveTo(tipX, tipY);
      path.lineTo(tipX + 7 * Math.cos(barb), tipY + 7 * Math.sin(barb));
    }
  }
  Object.assign(context, { strokeStyle: ink, lineWidth: 1, globalAlpha: edges.length > 800 ? 0.11 : 0.2 }).stroke(plain);
  Object.assign(context, { lineWidth: 1.5, globalAlpha: 0.7 }).stroke(touching);
  context.globalAlpha = 1;
}

// The window on the graph: solid where the walker has been, dashed where it is about to go.
function drawWindow({ context, accent }, { screen, radii }, nodes, [opens, closes], position, travelled) {
  const trace = (from, to, tail = []) => {
    context.beginPath();
    for (const node of nodes.subarray(from, to + 1)) context.lineTo(...spot(screen, node));
    if (tail.length) context.lineTo(...tail);
    context.stroke();
  };
  Object.assign(context, { strokeStyle: accent, lineWidth: 2.5, lineJoin: "round" });
  if (position) trace(opens, position - 1, along(screen, nodes[position - 1], nodes[position], travelled));
  context.lineWidth = 1.5;
  context.setLineDash([3, 4]);
  trace(position, closes);
  context.setLineDash([]);
  for (const node of new Set(nodes.subarray(opens, closes + 1))) {
    circle(context, ...spot(screen, node), radii[node] + 2.5);
    context.stroke();
  }
}

function along(screen, from, to, share) {
  return [0, 1].map((axis) => mix(screen[2 * from + axis], screen[2 * to + axis], share));
}

function drawNodes(stage, { scene, screen, radii, visits, lit }) {
  const { context } = stage;
  const inside = Math.min(...radii) >= 6.5 && scene.names.every((name) => name.length <= 2);
  scene.rows.forEach((row, node) => {
    const own = classesOf(scene.colors, node), outline = OUTLINES[own.length === 1 ? own[0].symbol : "circle"];
    const colors = own.length ? own.map((one) => one.color) : [scene.colors.plain];
    const [x, y] = spot(screen, node), warm = visits.has(row) || node === lit;
    context.save();
    context.transform(radii[node], 0, 0, radii[node], x, y);
    Object.assign(context, { fillStyle: stage.paper, strokeStyle: stage.paper, lineWidth: 2 / radii[node] });
    context.stroke(outline);
    context.fill(outline);
    const pie = colors.length > 1 && context.createConicGradient(-TAU / 4, 0, 0);
    if (pie) colors.forEach((color, k) => [k, k + 1].forEach((edge) => pie.addColorStop(edge / colors.length, color)));
    Object.assign(context, { fillStyle: pie || colors[0], globalAlpha: warm ? 1 : 0.4 }).fill(outline);
    context.restore();
    if (!inside) return;
    const fillStyle = !warm ? stage.ink : isLight(colors[0]) ? "#111" : "#fff";
    Object.assign(context, { fillStyle, textAlign: "center", textBaseline: "middle" });
    context.font = `600 ${Math.min(1.2 * radii[node], stage.em)}px ${stage.font}`;
    context.fillText(scene.names[node], x, y + 0.5);
  });
  stage.named = inside;
  if (lit < 0) return;
  circle(context, ...spot(screen, lit), radii[lit] + 4);
  Object.assign(context, { strokeStyle: stage.ink, lineWidth: 2.5 }).stroke();
}

const isLight = (hex) => parseInt(hex.slice(1, 3), 16) + 2 * parseInt(hex.slice(3, 5), 16) > 400;

function drawWalker(stage, { scene, screen, radii }, from, to, travelled) {
  const { context } = stage, [x, y] = along(screen, from, to, travelled);
  const radius = mix(radii[from], radii[to], travelled) + 3.5;
  circle(context, x, y, radius);
  Object.assign(context, { strokeStyle: stage.paper, lineWidth: 7 }).stroke();
  Object.assign(context, { strokeStyle: stage.accent, lineWidth: 4 }).stroke();
  if (stage.named) return;
  context.font = `600 ${stage.em}px ${stage.font}`;
  const right = x < stage.width * 0.7;
  stage.label(scene.names[to], x + (right ? 1 : -1) * (radius + 6), y, right ? "left" : "right");
}
