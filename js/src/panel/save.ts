import type { Host } from "./host";
import { layoutAt, loadPlotly, themed } from "./plot";
import type { CardView, Figure } from "./protocol";
import { exact } from "./Time";

export function save(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const WIDTH = 760;
const PAD = 20;
const LINE = 20;
const FONT = "Helvetica, Arial, sans-serif";

function svg(name: string, attributes: Record<string, string | number>, text = ""): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  element.textContent = text;
  return element;
}

function wrapped(text: string, font: string): string[] {
  const ruler = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
  ruler.font = font;
  const lines = [""];
  // Control characters are not allowed in XML. A word longer than a line breaks anywhere.
  for (const word of text.replace(/\p{Cc}/gu, " ").match(/\S{1,40}\s*/gu) ?? []) {
    if (ruler.measureText(lines.at(-1) + word).width > WIDTH - 3 * PAD) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines;
}

/** The chart under its title and claim, and above its caveats, which no export leaves out. */
async function picture(host: Host, card: CardView, figure: Figure) {
  const root = svg("svg", { width: WIDTH });
  root.append(svg("rect", { width: "100%", height: "100%", fill: "white" }));
  let y = PAD;
  const write = (text: string, weight = "normal") => {
    const font = `${weight} 14px ${FONT}`;
    for (const line of wrapped(text, font)) {
      root.append(svg("text", { x: PAD * 1.5, y: y + 14, style: `font: ${font}` }, line));
      y += LINE;
    }
  };
  write(card.title, "bold");
  const run = card.latest;
  if (run) write([exact(Date.parse(run.measured_at)), ...run.meta].join(" · "));
  if (run?.failure) write(run.failure.text);
  write(run?.claim ?? "");
  if (run?.value) write(run.value, "bold");

  const plot = themed(figure, WIDTH - 2 * PAD, false, FONT);
  const plotly = await loadPlotly(host);
  const source = await plotly.toImage(plot, { format: "svg", imageDataOnly: true });
  const chart = svg("g", { transform: `translate(${PAD} ${y + 8})` });
  chart.append(new DOMParser().parseFromString(source, "image/svg+xml").documentElement);
  root.append(chart);
  y += layoutAt(figure, WIDTH).height + PAD;

  const caveats = run?.blocks.find((block) => block.kind === "caveats")?.items ?? [];
  if (caveats.length) {
    const box = svg("rect", { x: PAD, y: y - 6, width: WIDTH - 2 * PAD, fill: "#fff6e0" });
    const top = y;
    root.append(box);
    write("Read with care", "bold");
    for (const { text, check } of caveats) write(`• ${check ? "Check: " : ""}${text}`);
    box.setAttribute("height", String(y - top + 12));
  }
  root.setAttribute("height", String(y + PAD));
  return new Blob([new XMLSerializer().serializeToString(root)], { type: "image/svg+xml" });
}

async function rasterised(drawing: Blob): Promise<Blob> {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(drawing) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const canvas = new OffscreenCanvas(image.width * 2, image.height * 2);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

export async function saveChart(host: Host, card: CardView, figure: Figure, format: string) {
  const drawing = await picture(host, card, figure);
  save(
    `${card.id}.${format.toLowerCase()}`,
    format === "SVG" ? drawing : await rasterised(drawing),
  );
}
