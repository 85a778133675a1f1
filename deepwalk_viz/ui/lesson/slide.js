// What only the browser knows about a slide: how large it is, and the presenter's keys.
const BUTTONS = { ArrowLeft: "Back", PageUp: "Back", ArrowRight: "Next", PageDown: "Next" };
const USES_ARROWS = "input:not([type=checkbox], [type=radio]), select, canvas, [role=slider]";

export default ({ parentElement, data, setStateValue }) => {
  parentElement.listeners?.abort();
  const listeners = (parentElement.listeners = new AbortController());

  function measure() {
    const narrow = matchMedia("(max-width: 640px)").matches;
    const rem = Math.round(parseFloat(getComputedStyle(document.documentElement).fontSize));
    if (narrow !== data.narrow || (data.presenting && rem !== data.rem))
      setStateValue("size", { narrow, rem });
  }

  function turnPage(event) {
    if (!document.querySelector(".st-key-present input:checked")) return;
    const button = document.querySelector(`.st-key-${BUTTONS[event.key]} button`);
    if (!button || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (event.key.startsWith("Arrow") && event.composedPath()[0].matches(USES_ARROWS)) return;
    event.preventDefault();
    event.stopPropagation();
    button.click();
  }

  const options = { signal: listeners.signal, capture: true };
  const resizes = new ResizeObserver(() => {
    clearTimeout(resizes.timer);
    resizes.timer = setTimeout(() => listeners.signal.aborted || measure(), 100);
  });
  resizes.observe(document.querySelector(".stApp"));
  listeners.signal.onabort = () => resizes.disconnect();
  addEventListener("keydown", turnPage, options);
  return () => listeners.abort();
};
