import { render } from "preact";
import type { Host } from "./host";
import { Panel } from "./Panel";
import css from "./panel.css";
import { loadPlotly } from "./plot";

/** Draws the panel in `element`. Returns a function that removes it. */
export function mount(element: HTMLElement, host: Host): () => void {
  // A page's styles do not reach into a shadow root, where marimo puts a widget.
  const root = element.getRootNode();
  const place = root instanceof ShadowRoot ? root : document.head;
  const style = place.querySelector("#measure-widget-style") ?? document.createElement("style");
  if (style.textContent !== css) {
    place.append(Object.assign(style, { id: "measure-widget-style", textContent: css }));
  }
  // Starts early. A chart that needs plotly.js reports it if this fails.
  loadPlotly(host).catch(() => {});
  render(<Panel host={host} />, element);
  return () => render(null, element);
}
