// A Plotly chart that changes in place. Streamlit's own is rebuilt at every change, and blinks.
const load = (src) =>
  new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });

export default ({ parentElement, data }) => {
  window.deepwalkPlotly ??= load(data.script);
  let chart = parentElement.querySelector(".dw-chart");
  if (!chart) {
    chart = parentElement.appendChild(document.createElement("div"));
    Object.assign(chart, { className: "dw-chart", role: "img", ariaLabel: data.description });
    chart.style.cssText = "position: absolute; inset: 0";
    chart.resizes = new ResizeObserver(() => chart.data && chart.offsetWidth && Plotly.Plots.resize(chart));
    chart.resizes.observe(chart);
  }
  // Plotly writes into what it is given, and Streamlit keeps `data`.
  window.deepwalkPlotly.then(() => chart.isConnected && Plotly.react(chart, structuredClone(data.figure)));
  return () => setTimeout(() => chart.isConnected || chart.resizes.disconnect());
};
