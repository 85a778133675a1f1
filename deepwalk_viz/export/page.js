// The exported page. It follows the scatter's module, and uses its `mount` and its helpers.
// With no server behind the components, their requests are answered from the data in the file.

const page = JSON.parse(document.getElementById("data").textContent);
const [scatterBox, playerBox, colourMenu, searchBox, answerBox] = [
  "scatter",
  "player",
  "colour",
  "search",
  "answer",
].map((id) => document.getElementById(id));
const plotted = unpack(page.scatter.parts[page.scatter.nodes]);
const [nearestOf, edgesAt] = [unpack(page.nearest), unpack(page.degrees)];
const colourings = page.colourings.map(({ map }) => unpack(page.colors[map]));
const allWalks = page.player.parts[page.player.walks].list;
const MAX_LISTED = 10;
let selected = -1; // a place among the plotted nodes
let walksFrom = null; // a row; null for all the walks

const bare = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
const bareNames = plotted.names.map(bare),
  bareIds = page.ids?.map(bare) ?? bareNames;
const byDegree = [...plotted.rows.keys()].sort((a, b) => edgesAt[b] - edgesAt[a]);
const fromSelected = (values) => [
  ...values.subarray(selected * nearestOf.each, (selected + 1) * nearestOf.each),
];

function showScatter() {
  const { map } = page.colourings[colourMenu.selectedIndex];
  const ringed = selected < 0 ? [] : [selected, ...fromSelected(nearestOf.places)];
  mount(scatterBox, {
    ...page.scatter,
    colors: map,
    highlight: ringed.map((place) => plotted.rows[place]),
    report: true,
    parts: { ...page.scatter.parts, [map]: page.colors[map] },
  });
}

// A component redraws a part only if its id is new, so the ids say which colours and walks it has.
function showWalks(row) {
  const { player } = page,
    colouring = colourMenu.selectedIndex;
  const coloured = (scene) => scene && `${scene} ${colouring}`;
  const parts = {};
  for (const [scene, colors] of Object.entries(page.colourings[colouring].scenes))
    parts[coloured(scene)] = { ...player.parts[scene], colors: page.colors[colors] };
  let list = allWalks,
    start = null;
  walksFrom = player.fixed ? null : row;
  if (walksFrom !== null) {
    list = list.filter((walk) => unpack(walk.nodes)[0] === row); // the scene has every row
    start = { row, name: player.parts[player.scene].names[row] };
  }
  const walks = coloured(`from ${walksFrom}`);
  parts[walks] = { list: list.map((walk) => ({ ...walk, scene: coloured(walk.scene) })) };
  const data = { ...player, start, walks, parts, scene: coloured(player.scene), total: list.length };
  mountPlayer(playerBox, data, (_, request) => showWalks(request.start));
}

function nodeList(places, detailOf) {
  const colours = colourings[colourMenu.selectedIndex];
  const items = places.map((place, rank) => {
    const mark = classesOf(colours, place)[0] ?? { color: colours.plain, symbol: "circle" };
    const name = plotted.names[place];
    const hover = (row) => () => components.tell({ kind: "hover", graph: page.scatter.graph, row, name });
    const button = el(
      "button",
      { type: "button", onclick: () => (hover(null)(), select(place, true)) },
      colours.ramp ? "" : swatch(mark),
      el("bdi", {}, name),
      el("small", {}, detailOf(place, rank)),
    );
    button.onpointerenter = hover(plotted.rows[place]);
    button.onpointerleave = hover(null);
    return el("li", {}, button);
  });
  return el("ol", {}, ...items);
}

// An exact id or name comes first; then those that hold every word, the best connected first.
function matchesOf(query) {
  const words = query.split(/\s+/);
  const holds = (i) => words.every((word) => bareNames[i].includes(word) || bareIds[i].includes(word));
  const exact = (i) => bareNames[i] === query || bareIds[i] === query;
  return byDegree.filter(holds).sort((a, b) => exact(b) - exact(a));
}

function showAnswer() {
  const query = bare(searchBox.value);
  const edges = (place) => `${number(edgesAt[place])} edge${edgesAt[place] === 1 ? "" : "s"}`;
  if (selected >= 0 && !query) {
    const colours = colourings[colourMenu.selectedIndex],
      value = colours.values?.[selected];
    const facts = classesOf(colours, selected).map((one) => one.name);
    if (Number.isFinite(value) && colours.ramp.title !== "Edges")
      facts.push(`${colours.ramp.title} ${number(value)}`);
    const cosines = fromSelected(nearestOf.cosines);
    return answerBox.replaceChildren(
      el("h3", {}, plotted.names[selected]),
      el("p", {}, [...facts, edges(selected)].join(" · ")),
      el("p", {}, "Its nearest, by similarity"),
      nodeList(fromSelected(nearestOf.places), (_, rank) => cosines[rank].toFixed(2)),
    );
  }
  const found = query ? matchesOf(query) : byDegree;
  const counted = `${number(found.length)} match${found.length === 1 ? "" : "es"}`;
  answerBox.replaceChildren(
    el("h3", {}, query ? counted : "The best connected"),
    el("p", {}, found.length ? "By their number of edges. Choose one for its nearest." : "Try a part of the name."),
    nodeList(found.slice(0, MAX_LISTED), (place) => number(edgesAt[place])),
  );
}

function select(place, fromList) {
  const hadFocus = answerBox.contains(document.activeElement);
  [selected, searchBox.value] = [place, ""];
  showScatter();
  showAnswer();
  if (fromList) showWalks(plotted.rows[place]);
  if (hadFocus) answerBox.querySelector("button")?.focus({ preventScroll: true });
}

const components = link(({ kind, row }) => kind === "choose" && select(plotted.rows.indexOf(row)));
colourMenu.append(...page.colourings.map(({ title }) => el("option", {}, title)));
colourMenu.onchange = () => (showScatter(), showWalks(walksFrom), showAnswer());
searchBox.oninput = showAnswer;
searchBox.onkeydown = ({ key }) => {
  const first = answerBox.querySelector("button");
  if (key === "Enter" && searchBox.value.trim()) first?.click();
  if (key === "ArrowDown") first?.focus();
};
showScatter();
showWalks(null);
showAnswer();
