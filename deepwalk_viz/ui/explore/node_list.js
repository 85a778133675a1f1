// A compact table of nodes, for node_list.py. Unlike a data grid, it never cuts a number short.
const el = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

export default ({ parentElement, data, setTriggerValue }) => {
  const signature = JSON.stringify(data);
  if (parentElement.signature === signature) return; // keeps the scroll position and the focus
  parentElement.signature = signature;

  const kind = (column) => (data.numeric[column] ? "number" : "text");
  const titles = data.titles.map((title, i) => el("th", { className: kind(i) }, title));
  const lines = data.nodes.map(({ row, color, mark, cells }) => {
    const swatch = el("span", { ariaHidden: true }, mark);
    swatch.style.color = color;
    const name = el(data.clickable ? "button" : "div", {}, swatch, cells[0]);
    const texts = cells.map((text, i) =>
      el("td", { className: kind(i), title: text }, i ? text : name),
    );
    const onclick = data.clickable ? () => setTriggerValue("chosen", { row }) : null;
    return el("tr", { onclick }, ...texts);
  });
  const head = el("thead", {}, el("tr", {}, ...titles));
  const box = el("div", { className: "node-list" });
  box.append(el("table", { ariaLabel: data.label }, head, el("tbody", {}, ...lines)));
  box.style.setProperty("--lines", data.lines);
  parentElement.querySelector(".node-list")?.remove();
  parentElement.append(box);
};
