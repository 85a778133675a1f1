// The walk player. Its data is made by walk_player.py.
// Emits "request" {start, first} for the walks of one node, or for the next batch of the run's.
import {
  classesOf, createStage, ease, el, iconButton, link, mounter, nearest, number, reducedMotion,
  setIcon,
} from "./stage.js";
import {
  drawEdges, drawNodes, drawWalker, drawVisits, drawWindow, placeNodes,
} from "./walk_drawing.js";

const STEP = 550; // milliseconds at 1×
const SPEEDS = [0.5, 1, 2, 4, 16, 64];

export const mount = mounter((emit) => {
  let data, parts, batch, walk, scene;
  let index = 0,
    position = 0,
    sinceStep = 0,
    playing = !reducedMotion(),
    waiting = false;
  let screen = new Float32Array(),
    hovered = -1,
    hoveredElsewhere = null; // the node that is hovered in another view
  let visits = new Map(),
    reached = -1; // by row; a step counts once, however often it is replayed

  const stage = createStage(
    "A random walk on the graph. Space plays or pauses, left and right step, up and down go through the nodes, Enter shows a node's walks.",
    { draw, hover: (x, y) => hover(nearest(screen, x, y, 16)), click, key },
  );
  const play = iconButton("play", "Play", () => setPlaying(!playing), "icon main");
  const speed = el(
    "select",
    { ariaLabel: "Speed", title: "Speed" },
    ...SPEEDS.map((value) => el("option", { value, selected: value === 1 }, `${value}×`)),
  );
  const status = el("span", { className: "status" });
  const sentence = el("div", {
    className: "sentence",
    role: "group",
    ariaLabel: "The walk as a sentence",
  });
  const pill = el("button", {
    type: "button",
    className: "pill",
    title: "Back to all walks",
    onclick: () => choose(null),
  });
  const hint = el("div", { className: "corner bottom" });
  stage.box.append(pill, hint);
  const bar = el(
    "div",
    { className: "bar" },
    play,
    iconButton("back", "Step back", () => stepByHand(-1)),
    iconButton("forward", "Step forward", () => stepByHand(1)),
    iconButton("skip", "Next walk", nextWalk),
    speed,
    status,
  );
  const root = el("div", { className: "dw dw-player" }, stage.box, sentence, bar);
  const others = link(({ graph, kind, row, name }) => {
    if (graph !== data?.graph) return;
    if (kind === "choose") return request(row);
    hoveredElsewhere = row === null ? null : { row, name };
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
    sentence.replaceChildren(
      ...Array.from(walk?.nodes ?? [], (node, place) => {
        const word = el(
          "span",
          { onclick: () => (setPlaying(false), moveTo(place)) },
          scene.names[node],
        );
        word.onpointerenter = () => hover(node);
        word.onpointerleave = () => hover(-1);
        word.style.setProperty(
          "--class",
          classesOf(scene.colors, node)[0]?.color ?? scene.colors.plain,
        );
        return word;
      }),
    );
    sentence.classList.toggle("tall", Boolean(scene?.names.some((name) => name.length > 3)));
    if (walk) moveTo(0);
    else status.textContent = "No walk starts here";
  }

  function nextWalk() {
    if (!walk) return;
    const following = data.first + batch.length;
    if (index + 1 < batch.length) showWalk(index + 1);
    else if (data.start || batch.length === data.total) showWalk(0);
    else if (!waiting) {
      waiting = true;
      emit("request", { start: null, first: following % data.total });
    }
  }

  // The first and last place of the window that the trainer drew at this position.
  // With windows off, only the last step is traced.
  function windowEnds() {
    if (!data.windows) return [Math.max(0, position - 1), position];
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
      const is = {
        word: true,
        ahead: i > place,
        centre: i === place,
        context: data.windows && i >= opens && i <= closes,
        opens: i === opens,
        closes: i === closes,
      };
      word.className = Object.keys(is)
        .filter((name) => is[name])
        .join(" ");
    });
    const { offsetTop, offsetHeight } = sentence.children[place],
      line = offsetHeight / 0.9;
    const linesAbove =
      sentence.classList.contains("tall") || sentence.children[opens].offsetTop < offsetTop ? 1 : 0;
    sentence.scrollTop = offsetTop - linesAbove * line;
    const which = data.start
      ? `${index + 1}`
      : `${number(data.first + index + 1)} of ${number(data.total)}`;
    const radius = data.windows ? ` · radius\u00a0${walk.radii[place]}` : "";
    status.textContent = `Walk ${which} · step ${place + 1}/${number(walk.length)}${radius}`;
    status.title =
      radius && `At each step the window's radius is drawn afresh from 1 to w = ${data.window}.`;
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
    [playing, sinceStep] = [value, Math.min(sinceStep, STEP)];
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
    for (let due = playing ? Math.floor(sinceStep / STEP) : 0; due > 0 && !waiting; due--) step(1);
    const { context, width, height } = stage;
    context.clearRect(0, 0, width, height);
    if (!scene) return false;
    const radii = placeNodes(stage, scene, screen),
      lit = hoveredElsewhere ? scene.rows.indexOf(hoveredElsewhere.row) : hovered;
    const travelled =
      reducedMotion() || speed.value > 4 ? 1 : ease(Math.min(1, sinceStep / (0.7 * STEP)));
    const picture = { scene, screen, radii, visits, lit };
    drawVisits(stage, picture);
    drawEdges(stage, picture, data.directed);
    if (walk) drawWindow(stage, picture, walk.nodes, windowEnds(), position, travelled);
    const named = drawNodes(stage, picture);
    if (walk)
      drawWalker(
        stage,
        { ...picture, named },
        walk.nodes[Math.max(0, position - 1)],
        walk.nodes[position],
        travelled,
      );
    explain(lit);
    return Boolean(walk) && (playing || travelled < 1);
  }

  function explain(lit) {
    let text = data.scene
      ? "Glow counts visits. Click a node for its walks."
      : "This walk and a few neighbours of each node on it.";
    if (walk?.length > walk?.nodes.length)
      text = `The first ${walk.nodes.length} steps of each walk are shown.`;
    if (hoveredElsewhere && lit < 0) text = `${hoveredElsewhere.name} is not near this walk. Click it to see its walks.`;
    if (hint.textContent !== text) hint.textContent = text;
    root.dataset.lit = scene.rows[lit] ?? "";
    if (lit < 0) return stage.hideTip();
    const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
    const detail = `${counted(scene.degrees[lit], "edge")} · ${counted(visits.get(scene.rows[lit]) ?? 0, "visit")}`;
    stage.showTip(
      screen[2 * lit] + 4,
      screen[2 * lit + 1],
      scene.names[lit],
      classesOf(scene.colors, lit),
      detail,
    );
  }

  return { root, update, destroy: () => (stage.destroy(), others.close()) };
});
