// The walk player's picture of the graph, layer by layer.
import { SYMBOLS, TAU, circle, clamp, classesOf, mix } from "./stage.js";

const OUTLINES = Object.fromEntries(
  Object.entries(SYMBOLS).map(([name, path]) => [name, new Path2D(path)]),
);

// Fill `screen` with where the nodes fall, and return their radii. A graph drawing has no scale
// to keep, so it may stretch a little to use the room.
export function placeNodes(
  { width, height, zoom, panX, panY, em },
  { positions: { xy, half }, degrees },
  screen,
) {
  const across = Math.min((width / 2 - 34) / half[0], width),
    down = Math.min((height / 2 - 26) / half[1], width);
  const scaleX = Math.min(across, 1.8 * down) * zoom,
    scaleY = Math.min(down, 1.8 * across) * zoom;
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

export function drawVisits({ context }, { scene, screen, radii, visits }) {
  const counts = Array.from(scene.rows, (row) => visits.get(row) ?? 0),
    most = Math.max(...counts, 5);
  counts.forEach((count, node) => {
    if (!count) return;
    const [x, y] = spot(screen, node),
      heat = count / most,
      reach = radii[node] + 5 + 20 * Math.sqrt(heat);
    const glow = context.createRadialGradient(x, y, radii[node] / 2, x, y, reach);
    glow.addColorStop(0, `rgba(255, ${mix(170, 70, heat)}, 40, ${0.35 + 0.5 * heat})`);
    glow.addColorStop(1, "rgba(255, 150, 40, 0)");
    circle(context, x, y, reach);
    Object.assign(context, { fillStyle: glow }).fill();
  });
}

export function drawEdges({ context, ink, em }, { scene: { edges }, screen, radii, lit }, directed) {
  const [plain, touching] = [new Path2D(), new Path2D()];
  for (let i = 0; i < edges.length; i += 2) {
    const path = edges[i] === lit || edges[i + 1] === lit ? touching : plain;
    const [fromX, fromY] = spot(screen, edges[i]),
      [x, y] = spot(screen, edges[i + 1]);
    path.moveTo(fromX, fromY);
    path.lineTo(x, y);
    if (!directed) continue;
    const angle = Math.atan2(fromY - y, fromX - x),
      gap = radii[edges[i + 1]] + 1;
    const tipX = x + gap * Math.cos(angle),
      tipY = y + gap * Math.sin(angle);
    for (const barb of [angle - 0.4, angle + 0.4]) {
      path.moveTo(tipX, tipY);
      path.lineTo(tipX + 7 * Math.cos(barb), tipY + 7 * Math.sin(barb));
    }
  }
  Object.assign(context, {
    strokeStyle: ink,
    lineWidth: em / 13,
    globalAlpha: edges.length > 800 ? 0.13 : 0.34,
  }).stroke(plain);
  Object.assign(context, { lineWidth: em / 8, globalAlpha: 0.8 }).stroke(touching);
  context.globalAlpha = 1;
}

// The window on the graph: solid where the walker has been, dashed where it is about to go.
export function drawWindow(
  { context, accent, em },
  { screen, radii },
  nodes,
  [opens, closes],
  position,
  travelled,
) {
  const trace = (from, to, tail = []) => {
    context.beginPath();
    for (const node of nodes.subarray(from, to + 1)) context.lineTo(...spot(screen, node));
    if (tail.length) context.lineTo(...tail);
    context.stroke();
  };
  Object.assign(context, { strokeStyle: accent, lineWidth: em / 5, lineJoin: "round" });
  if (position)
    trace(opens, position - 1, along(screen, nodes[position - 1], nodes[position], travelled));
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

// Returns whether the names are short enough to stand inside the nodes.
export function drawNodes(stage, { scene, screen, radii, visits, lit }) {
  const { context } = stage;
  const inside = Math.min(...radii) >= 6.5 && scene.names.every((name) => name.length <= 2);
  scene.rows.forEach((row, node) => {
    const own = classesOf(scene.colors, node),
      outline = OUTLINES[own.length === 1 ? own[0].symbol : "circle"];
    const colors = own.length ? own.map((one) => one.color) : [scene.colors.plain];
    const [x, y] = spot(screen, node),
      visited = visits.has(row) || node === lit;
    context.save();
    context.transform(radii[node], 0, 0, radii[node], x, y);
    Object.assign(context, {
      fillStyle: stage.paper,
      strokeStyle: stage.paper,
      lineWidth: 2 / radii[node],
    });
    context.stroke(outline);
    context.fill(outline);
    const pie = colors.length > 1 && context.createConicGradient(-TAU / 4, 0, 0);
    if (pie)
      colors.forEach((color, k) =>
        [k, k + 1].forEach((edge) => pie.addColorStop(edge / colors.length, color)),
      );
    Object.assign(context, { fillStyle: pie || colors[0], globalAlpha: visited ? 1 : 0.4 }).fill(
      outline,
    );
    context.restore();
    if (!inside) return;
    const fillStyle = !visited ? stage.ink : isLight(colors[0]) ? "#111" : "#fff";
    Object.assign(context, { fillStyle, textAlign: "center", textBaseline: "middle" });
    context.font = `600 ${Math.min(1.2 * radii[node], stage.em)}px ${stage.font}`;
    context.fillText(scene.names[node], x, y + 0.5);
  });
  if (lit < 0) return inside;
  circle(context, ...spot(screen, lit), radii[lit] + 4);
  Object.assign(context, { strokeStyle: stage.ink, lineWidth: 2.5 }).stroke();
  return inside;
}

const isLight = (hex) => parseInt(hex.slice(1, 3), 16) + 2 * parseInt(hex.slice(3, 5), 16) > 400;

export function drawWalker(stage, { scene, screen, radii, named }, from, to, travelled) {
  const { context } = stage,
    [x, y] = along(screen, from, to, travelled);
  const radius = mix(radii[from], radii[to], travelled) + 3.5;
  circle(context, x, y, radius);
  Object.assign(context, { strokeStyle: stage.paper, lineWidth: 7 }).stroke();
  Object.assign(context, { strokeStyle: stage.accent, lineWidth: 4 }).stroke();
  if (named) return;
  context.font = `600 ${stage.em}px ${stage.font}`;
  const right = x < stage.width * 0.7;
  stage.label(scene.names[to], x + (right ? 1 : -1) * (radius + 6), y, right ? "left" : "right");
}
