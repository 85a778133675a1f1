// The walk player's picture of the graph, layer by layer.
import { SYMBOLS, TAU, circle, clamp, counted, el, mix } from "./stage.js";

const OUTLINES = Object.fromEntries(
  Object.entries(SYMBOLS).map(([name, path]) => [name, new Path2D(path)]),
);
const EDGES_A_FRAME = 2500;
export const STEP_KINDS = [
  { name: "back", color: "#E0457B", title: "To the node before: weighted by 1/p" },
  { name: "nearby", color: "#7B818C", title: "To a neighbour of the node before" },
  { name: "away", color: "#12A5A5", title: "Further from the node before: weighted by 1/q" },
];

// Winkel's first projection, which keeps shapes true at the latitude with this cosine.
const flatten = (longitude, latitude, cosine) => [
  (longitude * (cosine + Math.cos(latitude))) / 2,
  -latitude,
];

// What drawing a scene needs and can be worked out once. In `flat`, y points down.
export function prepare(scene) {
  const { rows, edges, space, positions } = scene,
    { xy, unit, centre, half } = positions;
  const picture = {
    scene,
    screen: new Float32Array(xy.length),
    flat: Array.from(rows, (_, i) => [xy[2 * i], (space === "plane" ? -1 : 1) * xy[2 * i + 1]]),
    dense: rows.length > 300 || edges.length > 5000,
  };
  if (space === "globe") {
    const places = picture.flat.map((place) =>
      place.map((value, axis) => ((value * unit + centre[axis]) * TAU) / 360),
    );
    picture.world = half[0] * unit > 120;
    picture.cosine = picture.world ? 0.55 : Math.cos((centre[1] * TAU) / 360);
    picture.flat = places.map((place) => flatten(...place, picture.cosine));
    picture.globe = places.map(([longitude, latitude]) => [
      Math.cos(latitude) * Math.cos(longitude),
      Math.cos(latitude) * Math.sin(longitude),
      Math.sin(latitude),
    ]);
  }
  picture.bounds = [0, 1].map((axis) => {
    const values = picture.flat.map((place) => place[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return { middle: (low + high) / 2, size: high - low || 1e-9 };
  });
  if (picture.world) picture.bounds[0] = { middle: 0, size: Math.PI * (picture.cosine + 1) };
  return picture;
}

// Work out where the nodes fall and how large they are. A layout has no scale to keep, so it may
// stretch a little to use the room; coordinates may not.
export function placeNodes({ width, height, zoom, panX, panY, em }, picture) {
  const view = [width, height, zoom, panX, panY, em].join();
  if (picture.view === view) return;
  const { scene, screen, bounds, dense } = picture,
    count = scene.rows.length;
  const margin = dense ? 12 : 2.4 * em,
    stretch = scene.space === "layout" ? 1.8 : 1;
  const across = (width - margin) / bounds[0].size,
    down = (height - margin) / bounds[1].size;
  const scaleX = Math.min(across, stretch * down) * zoom,
    scaleY = Math.min(down, stretch * across) * zoom;
  picture.view = view;
  picture.toScreen = ([x, y]) => [
    width / 2 + panX + scaleX * (x - bounds[0].middle),
    height / 2 + panY + scaleY * (y - bounds[1].middle),
  ];
  picture.flat.forEach((place, node) => screen.set(picture.toScreen(place), 2 * node));
  const room = Math.sqrt((width * height * zoom) / count);
  const largest = (scene.space === "layout" ? 0.9 : 0.3) * em;
  const size = dense
    ? clamp(0.11 * room, 0.75, largest)
    : clamp(room * (count > 60 ? 0.115 : 0.135), 2.5, largest);
  const most = Math.max(...scene.degrees, 1);
  picture.radii = Float32Array.from(
    scene.degrees,
    (degree) => size * (0.85 + 0.5 * Math.sqrt(degree / most)),
  );
}

const spot = (screen, node) => [screen[2 * node], screen[2 * node + 1]];

// The points of the line from one node towards another, as far as `share`. On the globe it is the
// shorter way round, and null stands where it leaves one side of the map for the other.
function route({ screen, globe, cosine, toScreen }, from, to, share = 1) {
  const [start, end] = [spot(screen, from), spot(screen, to)];
  if (!globe) return [start, start.map((value, axis) => mix(value, end[axis], share))];
  const [a, b] = [globe[from], globe[to]];
  const normal = [0, 1, 2].map(
    (k) => a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3],
  );
  const sine = Math.hypot(...normal),
    angle = Math.atan2(sine, a[0] * b[0] + a[1] * b[1] + a[2] * b[2]);
  if (sine < 1e-9) return [start, end];
  // A short great circle looks straight, so it is bowed to the north. Long ones curve by themselves.
  const bow = (0.13 * angle * Math.max(0, 1 - angle / 1.5) * (normal[2] < 0 ? -1 : 1)) / sine;
  const pieces = 8 + Math.ceil(24 * angle),
    points = [start];
  let before = Math.atan2(a[1], a[0]);
  for (let piece = 1; piece <= pieces; piece++) {
    const t = (share * piece) / pieces;
    const [ofA, ofB] = [Math.sin((1 - t) * angle) / sine, Math.sin(t * angle) / sine];
    const [x, y, z] = normal.map((n, k) => ofA * a[k] + ofB * b[k] + 4 * t * (1 - t) * bow * n);
    const longitude = Math.atan2(y, x),
      latitude = Math.atan2(z, Math.hypot(x, y));
    const at = (longitude) => toScreen(flatten(longitude, latitude, cosine));
    const side = Math.sign(before) * Math.PI;
    if (Math.abs(longitude - before) > Math.PI) points.push(at(side), null, at(-side));
    points.push(at(longitude));
    before = longitude;
  }
  return points;
}

function strokeRoutes(context, routes, style) {
  context.save();
  context.beginPath();
  for (const points of routes)
    points.forEach((point, i) => point && context[points[i - 1] ? "lineTo" : "moveTo"](...point));
  Object.assign(context, { lineJoin: "round", lineCap: "round" }, style).stroke();
  context.restore();
}

// A dense graph is drawn once, over a few frames, and then copied. Returns whether there is more.
export function drawDenseGraph(stage, picture, opacity) {
  const { canvas, ratio, ink, paper } = stage,
    { scene, paints, screen, radii, isolated } = picture;
  const look = [picture.view, ratio, paper, isolated?.name].join();
  if (picture.look !== look) {
    picture.layers ??= [0, 1].map(() => el("canvas").getContext("2d"));
    for (const layer of picture.layers) {
      Object.assign(layer.canvas, { width: canvas.width, height: canvas.height });
      layer.scale(ratio, ratio);
    }
    Object.assign(picture, { look, edgesDrawn: 0 });
    const [below, above] = picture.layers;
    if (picture.world)
      strokeRoutes(below, graticule(picture), { strokeStyle: ink, globalAlpha: 0.06 });
    paints.forEach(({ colors, symbol, faded }, node) => {
      const size = radii[node] * ratio;
      above.setTransform(size, 0, 0, size, screen[2 * node] * ratio, screen[2 * node + 1] * ratio);
      Object.assign(above, { fillStyle: colors[0], globalAlpha: faded ? 0.25 : 0.9 });
      above.fill(OUTLINES[symbol]);
    });
  }
  const { edges, degrees } = scene,
    stop = Math.min(edges.length, picture.edgesDrawn + 2 * EDGES_A_FRAME);
  const room = Math.sqrt((stage.width * stage.zoom) / edges.length);
  for (let i = picture.edgesDrawn; i < stop; i += 2) {
    const ends = [edges[i], edges[i + 1]];
    if (ends.every((node) => paints[node].faded)) continue;
    const [from, to] = ends.map((node) => paints[node].colors[0]);
    let strokeStyle = from;
    if (from !== to) {
      strokeStyle = picture.layers[0].createLinearGradient(...ends.flatMap((n) => spot(screen, n)));
      [from, to].forEach((color, end) => strokeStyle.addColorStop(end, color));
    }
    // Edges between hubs lie on top of each other, so each is fainter. Those between classes are few.
    const crowd = (degrees[ends[0]] * degrees[ends[1]]) ** 0.33;
    const globalAlpha = clamp(((from === to ? 5 : 12) * room) / crowd, 0.03, 0.4);
    strokeRoutes(picture.layers[0], [route(picture, ...ends)], {
      strokeStyle,
      globalAlpha,
      lineWidth: 0.5,
    });
  }
  picture.edgesDrawn = stop;
  stage.context.globalAlpha = opacity;
  for (const layer of picture.layers)
    stage.context.drawImage(layer.canvas, 0, 0, canvas.width / ratio, canvas.height / ratio);
  stage.context.globalAlpha = 1;
  return stop < edges.length;
}

function graticule({ cosine, toScreen }) {
  const steps = (most, step) =>
    Array.from({ length: (2 * most) / step + 1 }, (_, i) => i * step - most);
  const at = (...degrees) => toScreen(flatten(...degrees.map((one) => (one * TAU) / 360), cosine));
  return [
    ...steps(180, 30).map((longitude) => steps(90, 5).map((latitude) => at(longitude, latitude))),
    ...steps(90, 30).map((latitude) => [at(-180, latitude), at(180, latitude)]),
  ];
}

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

// Every edge of a small graph, and in any graph those of the node that is lit.
export function drawEdges({ context, ink, em }, picture, directed) {
  const { scene, radii, lit, dense } = picture,
    { edges } = scene;
  const [plain, touching] = [[], []];
  for (let i = 0; i < edges.length; i += 2) {
    const touches = edges[i] === lit || edges[i + 1] === lit;
    if (dense && !touches) continue;
    const points = route(picture, edges[i], edges[i + 1]);
    (touches ? touching : plain).push(points);
    if (!directed) continue;
    const [x, y] = points.at(-1),
      [fromX, fromY] = points.at(-2);
    const angle = Math.atan2(fromY - y, fromX - x);
    const out = ([x, y], length, turn = 0) => [
      x + length * Math.cos(angle + turn),
      y + length * Math.sin(angle + turn),
    ];
    const tip = out([x, y], radii[edges[i + 1]] + 1);
    points.push(null, out(tip, 7, -0.4), tip, out(tip, 7, 0.4));
  }
  const globalAlpha = edges.length > 800 ? 0.13 : 0.34;
  strokeRoutes(context, plain, { strokeStyle: ink, lineWidth: em / 13, globalAlpha });
  const lineWidth = em / (dense ? 20 : 8);
  strokeRoutes(context, touching, { strokeStyle: ink, lineWidth, globalAlpha: 0.7 });
}

// The window: solid where the walker has been, dashed where it is about to go. On coordinates the
// whole way so far stays in view too, more faintly.
export function drawWalk(stage, picture, nodes, [opens, closes], position, travelled) {
  const { context, em } = stage,
    { scene, screen, radii, dense } = picture;
  const strokeStyle = dense ? stage.ink : stage.accent;
  const legs = (first, last) =>
    Array.from(nodes.subarray(first, last), (node, i) =>
      route(picture, node, nodes[first + i + 1], first + i + 1 === position ? travelled : 1),
    );
  const behind = legs(opens, position);
  if (scene.space !== "layout")
    strokeRoutes(context, legs(0, opens), { strokeStyle, lineWidth: em / 11, globalAlpha: 0.55 });
  if (dense)
    strokeRoutes(context, behind, {
      strokeStyle: stage.paper,
      lineWidth: em / 3.5,
      globalAlpha: 0.6,
    });
  strokeRoutes(context, behind, { strokeStyle, lineWidth: em / (dense ? 8 : 5) });
  context.setLineDash([3, 4]);
  strokeRoutes(context, legs(position, closes), { strokeStyle, lineWidth: dense ? 1 : 1.5 });
  context.setLineDash([]);
  Object.assign(context, { strokeStyle, lineWidth: dense ? 1.2 : 1.5, fillStyle: stage.paper });
  for (const node of new Set(nodes.subarray(opens, closes + 1))) {
    circle(context, ...spot(screen, node), dense ? 0.15 * em : radii[node] + 2.5);
    if (dense) context.fill();
    context.stroke();
  }
}

// The chance of each next step, as the width of its edge.
export function drawChances({ context, em }, picture, from, { nodes, chances, kinds }) {
  const widest =
    clamp(chances[0] * 2.5, nodes.length > 60 ? 0.07 : 0.14, picture.dense ? 0.3 : 0.6) * em;
  for (let i = nodes.length - 1; i >= 0; i--)
    strokeRoutes(context, [route(picture, from, nodes[i])], {
      strokeStyle: STEP_KINDS[kinds[i]].color,
      lineWidth: Math.max((widest * chances[i]) / chances[0], 0.5),
      globalAlpha: nodes.length > 30 ? 0.55 : 0.85,
    });
}

export const percent = (chance) =>
  chance > 0 && chance < 0.0005 ? "<0.1%" : `${+(100 * chance).toFixed(chance < 0.1 ? 1 : 0)}%`;

// The same chances in figures, the likeliest first, wherever there is room. In a dense graph there
// is little, so the likeliest are also listed in a corner.
export function writeChances(stage, picture, from, { nodes, chances }, taken) {
  const { em } = stage;
  stage.context.font = `600 ${0.85 * em}px ${stage.font}`;
  if (picture.dense) {
    const rest = picture.scene.degrees[from] - 3;
    const lines = Array.from(
      nodes.subarray(0, 3),
      (node, i) => `${percent(chances[i])} ${picture.scene.names[node]}`,
    );
    if (rest > 0) lines.push(`and ${counted(rest, "other edge")}`);
    const left = spot(picture.screen, from)[0] > 0.42 * stage.width; // away from the walker
    lines.forEach((line, i) => {
      const y = stage.height - 1.1 * em * (lines.length - i - 0.4);
      stage.label(line, left ? 12 : stage.width - 12, y, left ? "left" : "right");
    });
  }
  const free = ([x, y]) =>
    taken.every(([u, v]) => Math.abs(u - x) > 2.1 * em || Math.abs(v - y) > em);
  nodes.subarray(0, nodes.length > 30 ? 4 : 30).forEach((node, i) => {
    const at = [0.55, 0.75, 0.4]
      .map((share) => route(picture, from, node, share).at(-1))
      .find(free);
    if (!at) return;
    taken.push(at);
    stage.label(percent(chances[i]), ...at, "center");
  });
}

// Returns whether the names are short enough to stand inside the nodes.
export function drawNodes(stage, { scene, paints, screen, radii, visits, lit }) {
  const { context } = stage;
  const inside = Math.min(...radii) >= 6.5 && scene.names.every((name) => name.length <= 2);
  paints.forEach(({ symbol, colors, faded }, node) => {
    const [x, y] = spot(screen, node),
      strong = !faded && (visits.has(scene.rows[node]) || node === lit);
    context.save();
    context.transform(radii[node], 0, 0, radii[node], x, y);
    Object.assign(context, { fillStyle: stage.paper, strokeStyle: stage.paper });
    context.lineWidth = 2 / radii[node];
    const outline = OUTLINES[symbol === "ring" ? "circle" : symbol];
    context.stroke(outline);
    context.fill(outline);
    const pie = colors.length > 1 && context.createConicGradient(-TAU / 4, 0, 0);
    if (pie)
      colors.forEach((color, k) =>
        [k, k + 1].forEach((edge) => pie.addColorStop(edge / colors.length, color)),
      );
    Object.assign(context, {
      fillStyle: pie || colors[0],
      globalAlpha: strong ? 1 : scene.space === "layout" ? 0.4 : 0.7,
    });
    context.fill(OUTLINES[symbol]);
    context.restore();
    if (!inside) return;
    const fillStyle =
      !strong || symbol === "ring" ? stage.ink : isLight(colors[0]) ? "#111" : "#fff";
    Object.assign(context, { fillStyle, textAlign: "center", textBaseline: "middle" });
    context.font = `600 ${Math.min(1.2 * radii[node], stage.em)}px ${stage.font}`;
    context.fillText(scene.names[node], x, y + 0.5);
  });
  return inside;
}

const isLight = (hex) => parseInt(hex.slice(1, 3), 16) + 2 * parseInt(hex.slice(3, 5), 16) > 400;

// Returns the points that the walker and its name cover.
export function drawWalker(stage, picture, from, to, travelled, named) {
  const { context, em } = stage,
    { scene, radii, dense } = picture;
  const [x, y] = route(picture, from, to, travelled).at(-1);
  const radius = dense ? 0.36 * em : mix(radii[from], radii[to], travelled) + 3.5;
  circle(context, x, y, radius);
  Object.assign(context, { strokeStyle: stage.paper, lineWidth: dense ? 4 : 7 }).stroke();
  if (dense) Object.assign(context, { fillStyle: stage.accent }).fill();
  else Object.assign(context, { strokeStyle: stage.accent, lineWidth: 4 }).stroke();
  if (named) return [[x, y]];
  context.font = `600 ${em}px ${stage.font}`;
  const side = spot(picture.screen, to)[0] < stage.width * 0.7 ? 1 : -1;
  stage.label(scene.names[to], x + side * (radius + 6), y, side > 0 ? "left" : "right");
  const length = Math.ceil(Math.min(scene.names[to].length, 24) / 2) + 2;
  return Array.from({ length }, (_, i) => [x + side * i * em, y]);
}
