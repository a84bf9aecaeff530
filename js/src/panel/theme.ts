import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

/** Whether the Jupyter theme is dark; where there is none, whether the system's is. */
function isDark(element: Element, system: MediaQueryList): boolean {
  const colour = getComputedStyle(element).getPropertyValue("--jp-layout-color1");
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const { theme } = document.body.dataset; // As marimo names its own.
  if (!colour || !canvas) return theme ? theme === "dark" : system.matches;
  canvas.fillStyle = colour;
  canvas.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0] = canvas.getImageData(0, 0, 1, 1).data;
  return 0.3 * red + 0.59 * green + 0.11 * blue < 128;
}

export function useDark(root: RefObject<HTMLElement | null>): boolean {
  const [dark, setDark] = useState(false);
  useLayoutEffect(() => {
    const system = matchMedia("(prefers-color-scheme: dark)");
    const read = () => setDark(isDark(root.current?.isConnected ? root.current : body, system));
    const { body } = document;
    // JupyterLab names the new theme before it applies the style sheet.
    const theme = new MutationObserver(() =>
      requestAnimationFrame(() => requestAnimationFrame(read)),
    );
    theme.observe(body, {
      attributeFilter: ["data-jp-theme-name", "data-vscode-theme-name", "data-theme"],
    });
    system.addEventListener("change", read);
    // A theme's style sheet can also arrive after the panel has been drawn.
    const onLoad = (event: Event) => event.target instanceof HTMLLinkElement && read();
    document.addEventListener("load", onLoad, true);
    read();
    return () => {
      theme.disconnect();
      system.removeEventListener("change", read);
      document.removeEventListener("load", onLoad, true);
    };
  }, [root]);
  return dark;
}
