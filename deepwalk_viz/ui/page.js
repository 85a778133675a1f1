// What every page gains: charts that save as PNG or SVG and let a swipe scroll, and a drawer that closes.
const STYLE = `
.js-plotly-plot { position: relative; }
.dw-save { position: absolute; right: 0; bottom: 0; z-index: 5; display: flex; opacity: 0; }
:is(.js-plotly-plot:hover, .js-plotly-plot.dw-touched) .dw-save, .dw-save:focus-within { opacity: 1; }
.dw-save button { padding: 3px 6px; border: 0; border-radius: 5px; font: 600 11px system-ui, sans-serif; color: inherit; background: #80869126; backdrop-filter: blur(6px); cursor: pointer; margin-left: 3px; }
.dw-save button:hover { color: #6e6ee6; }
`;

function save(chart, format) {
  const title = chart.closest("[aria-label]")?.ariaLabel ?? "chart";
  const filename = title.toLowerCase().match(/[\p{L}\p{N}]+/gu).slice(0, 8).join("-");
  // On the page's own colour, as pale text from a dark page would vanish on a clear one.
  const paper_bgcolor = getComputedStyle(document.querySelector(".stApp")).backgroundColor;
  const figure = { data: chart.data, layout: { ...chart.layout, paper_bgcolor } };
  const size = { width: chart.offsetWidth, height: chart.offsetHeight, scale: format === "png" ? 3 : 1 };
  window.Plotly.downloadImage(figure, { format, filename, ...size });
}

function addButtons(chart) {
  const bar = Object.assign(document.createElement("div"), { className: "dw-save" });
  for (const format of ["png", "svg"]) {
    const textContent = format.toUpperCase();
    const ariaLabel = `Save as ${textContent}`;
    const onclick = () => save(chart, format);
    bar.append(Object.assign(document.createElement("button"), { textContent, ariaLabel, onclick }));
  }
  chart.append(bar);
}

// Plotly would take the touch for a zoom. A tap still arrives, as a click. 3D charts keep it, to turn.
function scrollInstead(event) {
  const chart = event.target.closest?.(".js-plotly-plot");
  for (const other of document.querySelectorAll(".dw-touched")) other.classList.remove("dw-touched");
  if (!chart) return;
  chart.classList.add("dw-touched");
  if (!chart._fullLayout?.scene) event.stopPropagation();
}

// On a phone the pages are listed in a drawer, which Streamlit leaves open over the chosen one.
function closeDrawer() {
  document.querySelector("[data-collapsed=false] [data-testid=stSidebarCollapseButton] button")?.click();
}

export default () => {
  if (window.deepwalkCharts) return; // a second set of listeners would open the drawer again
  const update = () => document.querySelectorAll(".js-plotly-plot:not(:has(.dw-save))").forEach(addButtons);
  window.deepwalkCharts = new MutationObserver(update);
  window.deepwalkCharts.observe(document.body, { childList: true, subtree: true });
  document.head.append(Object.assign(document.createElement("style"), { textContent: STYLE }));
  addEventListener("touchstart", scrollInstead, { capture: true, passive: true });
  update();

  document.addEventListener("click", ({ target }) => target.closest?.("[data-testid=stSidebarNavLink]") && closeDrawer());
  const [opened] = performance.getEntriesByType("navigation");
  if (new URL(opened.name).pathname !== location.pathname) closeDrawer(); // chosen before this loaded
};
