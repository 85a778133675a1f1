// The walk player. Its data is made by walk_player.py.
// Emits "request" {start, first} for the walks of one node, or for the next batch of the run's,
// unless `data.fixed` says that there are no others.
import {
  counted,
  createStage,
  ease,
  el,
  factsOf,
  iconButton,
  link,
  mounter,
  nearest,
  number,
  paintsOf,
  reducedMotion,
  setIcon,
  swatch,
} from "./stage.js";
import {
  STEP_KINDS,
  drawChances,
  drawDenseGraph,
  drawEdges,
  drawNodes,
  drawVisits,
  drawWalk,
  drawWalker,
  percent,
  placeNodes,
  prepare,
  writeChances,
} from "./walk_drawing.js";

const STEP = 550; // milliseconds at 1×
const SPEEDS = [0.5, 1, 2, 4, 16, 64];

export const mount = mounter((emit) => {
  let data, parts, batch, walk, scene, picture;
  let index = 0,
    position = 0,
    sinceStep = 0,
    playing = !reducedMotion(),
    waiting = false;
  let hovered = -1,
    isolated = null, // the class that is isolated in another view
    hoveredElsewhere = null; // the node that is hovered in another view
  let visits = new Map(),
    reached = -1; // by row; a step counts once, however often it is replayed

  const stage = createStage(
    "A random walk on the graph. Space plays or pauses, left and right step, up and down go through the nodes, Enter shows a node's walks.",
    { draw, hover: (x, y) => hover(nodeAt(x, y)), click, key },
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
  const hint = el("div", { className: "hint" });
  const chanceKey = el("div", { className: "note chances" });
  stage.head.prepend(pill, hint);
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
  const root = el(
    "div",
    { className: "dw dw-player" },
    stage.head,
    stage.box,
    chanceKey,
    sentence,
    bar,
  );
  new ResizeObserver(scrollSentence).observe(sentence);
  const others = link(({ graph, kind, row, name }) => {
    if (graph !== data?.graph) return;
    if (kind === "choose") return request(row);
    if (kind === "isolate") isolate(name);
    else hoveredElsewhere = row === null ? null : { row, name };
    stage.redraw();
  });

  function update(next, nextParts) {
    const nextBatch = nextParts.get(next.walks).list;
    const continues = waiting && next.graph === data.graph && next.start?.row === data.start?.row;
    if (next.graph !== data?.graph) isolated = null;
    [data, parts] = [next, nextParts];
    [pill.hidden, hint.hidden] = [!next.start, Boolean(next.start)];
    pill.textContent = next.start ? `✕  Walks from ${next.start.name}` : "";
    if (nextBatch !== batch) {
      if (!continues) visits = new Map();
      batch = nextBatch;
      showWalk(continues || next.start ? 0 : next.opening);
    }
    setPlaying(playing);
  }

  function showWalk(nextIndex) {
    [index, walk, reached, waiting] = [nextIndex, batch[nextIndex], -1, false];
    const nextScene = parts.get(walk?.scene ?? data.scene);
    if (nextScene !== scene) {
      [scene, picture, hovered] = [nextScene, nextScene && prepare(nextScene), -1];
      isolate(isolated);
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
        word.style.setProperty("--class", picture.paints[node].colors[0]);
        return word;
      }),
    );
    const long = scene && !picture.dense && scene.names.some((name) => name.length > 3);
    sentence.classList.toggle("tall", Boolean(long));
    if (walk) moveTo(0);
    else status.textContent = "No walk starts here";
  }

  function isolate(name) {
    isolated = name;
    if (!scene) return;
    picture.isolated = scene.colors.classes.find((one) => one.name === name);
    picture.paints = paintsOf(scene.colors, scene.rows.length, picture.isolated);
  }

  function nextWalk() {
    if (!walk) return;
    const following = data.first + batch.length;
    if (index + 1 < batch.length) showWalk(index + 1);
    else if (data.start || data.fixed || batch.length === data.total) showWalk(0);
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
    scrollSentence();
    const which = data.start
      ? `${index + 1}`
      : `${number(data.first + index + 1)} of ${number(data.total)}`;
    const radius = data.windows ? ` · radius\u00a0${walk.radii[place]}` : "";
    status.textContent = `Walk ${which} · step ${place + 1}/${number(walk.length)}${radius}`;
    status.title =
      radius && `At each step the window's radius is drawn afresh from 1 to w = ${data.window}.`;
    chanceKey.replaceChildren(...(walk.chances ? keyOf(walk.chances[place], place) : []));
    Object.assign(root.dataset, { walk: data.first + index, position: place });
    stage.redraw();
  }

  // Keep the current word in view, with the line above it if the window opens there.
  function scrollSentence() {
    if (!walk) return;
    const { offsetTop, offsetHeight } = sentence.children[position];
    const opensAbove = sentence.children[windowEnds()[0]].offsetTop < offsetTop;
    const above = opensAbove || sentence.classList.contains("tall") ? offsetHeight / 0.9 : 0;
    sentence.scrollTop = offsetTop - above;
  }

  function keyOf(chances, place) {
    if (!chances) return ["No further step is shown."];
    if (!place) return ["p and q apply from the second step."];
    const kinds = STEP_KINDS.map(({ name, color, title }, k) =>
      el(
        "span",
        { title },
        swatch({ color, symbol: "square" }),
        `${name} ${percent(chances.totals[k])}`,
      ),
    );
    return ["Next:", ...kinds];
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
    if (!data.fixed && row !== (data.start?.row ?? null)) emit("request", { start: row, first: 0 });
  }

  function choose(row) {
    others.tell({ kind: "choose", graph: data.graph, row });
    request(row);
  }

  const nodeAt = (x, y) => (picture ? nearest(picture.screen, x, y, 16) : -1);

  function click(x, y) {
    const node = nodeAt(x, y);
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
    const count = scene?.rows.length ?? 0;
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

  // A walk with chances rests on each node for longer, so that they can be read.
  const stepTime = () => (walk?.chances ? 2.5 * STEP : STEP);

  function draw(elapsed) {
    sinceStep += elapsed * Number(speed.value);
    for (let due = playing ? sinceStep / stepTime() : 0; due >= 1 && !waiting; due--) step(1);
    stage.context.clearRect(0, 0, stage.width, stage.height);
    if (!scene) return false;
    const lit = hoveredElsewhere ? scene.rows.indexOf(hoveredElsewhere.row) : hovered;
    const travelled =
      reducedMotion() || speed.value > 4 ? 1 : ease(Math.min(1, sinceStep / (0.7 * STEP)));
    const [from, here] = [walk?.nodes[Math.max(0, position - 1)], walk?.nodes[position]];
    const chances = travelled === 1 && walk?.chances?.[position];
    placeNodes(stage, Object.assign(picture, { visits, lit }));
    const unfinished = picture.dense && drawDenseGraph(stage, picture, walk?.chances ? 0.45 : 1);
    if (!picture.dense) drawVisits(stage, picture);
    drawEdges(stage, picture, data.directed);
    if (walk) {
      const [opens, closes] = windowEnds(); // with chances, the way ahead is not given away
      const ends = [opens, walk.chances ? position : closes];
      drawWalk(stage, picture, walk.nodes, ends, position, travelled);
    }
    if (chances) drawChances(stage, picture, here, chances);
    const named = !picture.dense && drawNodes(stage, picture);
    if (lit >= 0) stage.ring(...placeOf(lit), picture.radii[lit] + 4, stage.ink, 2.5);
    const covered = walk && drawWalker(stage, picture, from, here, travelled, named);
    if (chances) writeChances(stage, picture, here, chances, covered);
    explain(lit);
    return unfinished || (Boolean(walk) && (playing || travelled < 1));
  }

  const placeOf = (node) => picture.screen.subarray(2 * node, 2 * node + 2);

  function remark(lit) {
    const click = (what) => (data.fixed ? "" : ` Click ${what} for its walks.`);
    if (hoveredElsewhere && lit < 0)
      return `${hoveredElsewhere.name} is not near this walk.${click("it")}`;
    if (walk?.length > walk?.nodes.length)
      return `The first ${walk.nodes.length} steps of each walk are shown.`;
    if (scene.unplaced)
      return `${counted(scene.unplaced, "node")} without coordinates: drawn at a neighbour's.`;
    if (scene.colors.sides) return `Hollow nodes: ${scene.colors.sides[1]}.${click("a node")}`;
    if (!data.scene) return "This walk and a few neighbours of each node on it.";
    return (picture.dense ? "" : "Glow counts visits.") + click("a node");
  }

  function explain(lit) {
    if (hint.textContent !== remark(lit)) hint.textContent = remark(lit);
    root.dataset.lit = scene.rows[lit] ?? "";
    if (lit < 0) return stage.hideTip();
    const { nodes = [], chances } = walk?.chances?.[position] ?? {};
    const details = [
      counted(scene.degrees[lit], "edge"),
      counted(visits.get(scene.rows[lit]) ?? 0, "visit"),
      ...(nodes.includes(lit) ? [`${percent(chances[nodes.indexOf(lit)])} to come next`] : []),
    ];
    stage.showTip(
      ...placeOf(lit),
      scene.names[lit],
      factsOf(scene.colors, lit),
      details.join(" · "),
    );
  }

  return { root, update, destroy: () => (stage.destroy(), others.close()) };
});
