import type { Host } from "./host";
import type { Figure } from "./protocol";

interface Plot {
  data: object[];
  layout: object;
  config?: object;
}

export interface Plotly {
  react(element: HTMLElement, plot: Plot): Promise<unknown>;
  purge(element: HTMLElement): void;
  toImage(plot: Plot, options: { format: "svg"; imageDataOnly: true }): Promise<string>;
}

/** Every widget evaluates its own copy of this module, so they share plotly.js by the page. */
const page = globalThis as { measureWidgetPlotly?: Promise<Plotly> };
let loaded: Plotly | undefined;

/** For printing, which cannot wait. */
export const loadedPlotly = () => loaded;

async function inflate(host: Pick<Host, "plotly">): Promise<Plotly> {
  const gzipped = new Blob([await host.plotly()]).stream();
  const source = await new Response(gzipped.pipeThrough(new DecompressionStream("gzip"))).blob();
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  try {
    return (await import(/* webpackIgnore: true */ url)).default;
  } finally {
    URL.revokeObjectURL(url);
  }
}

export async function loadPlotly(host: Pick<Host, "plotly">): Promise<Plotly> {
  page.measureWidgetPlotly ??= inflate(host).catch((error) => {
    page.measureWidgetPlotly = undefined;
    throw error;
  });
  loaded = await page.measureWidgetPlotly;
  return loaded;
}

const COLOURS = {
  light: { text: "#59636e", grid: "#e3e6ea", surface: "#ffffff", strong: "#1f2328" },
  dark: { text: "#a9b1bc", grid: "#3a4049", surface: "#21252b", strong: "#e8eaed" },
};

const WIDE = 540;

export function layoutAt(figure: Figure, width: number): { height: number } {
  return { ...figure.layout, height: figure.height, ...(width >= WIDE && figure.wide) };
}

/** A figure in the theme's colours. It is a copy, because Plotly changes what it is given. */
export function themed(figure: Figure, width: number, dark: boolean, family: string): Plot {
  const { text, grid, surface, strong } = COLOURS[dark ? "dark" : "light"];
  const axis = { gridcolor: grid, linecolor: grid, zerolinecolor: grid };
  const layout = {
    font: { color: text, family, size: 11 },
    xaxis: axis,
    yaxis: axis,
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    hoverlabel: { bgcolor: surface, bordercolor: grid, font: { color: strong, family } },
  };
  return structuredClone({
    data: figure.data,
    layout: { ...layoutAt(figure, width), width, template: { layout } },
    config: {
      displayModeBar: false,
      displaylogo: false,
      showSendToCloud: false,
      typesetMath: false,
    },
  });
}

let queue: Promise<unknown> = Promise.resolve();

/** Draws one chart at a time, so that the page paints and takes input between them. */
export function inTurn(draw: () => Promise<unknown>): Promise<unknown> {
  const drawn = queue.then(draw);
  const pause = () => new Promise((resolve) => setTimeout(resolve));
  queue = drawn.then(pause, pause);
  return drawn;
}
