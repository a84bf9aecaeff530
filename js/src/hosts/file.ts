/** The exported HTML file, whose data hosts/export/page.py wrote into the page. */
import { ALL } from "../panel/feed";
import type { Reply, Request } from "../panel/host";
import { mount } from "../panel/mount";
import { inTurn, loadPlotly } from "../panel/plot";
import type { BranchComparison, CardView, Header, Page, Query, Runs } from "../panel/protocol";

const FIRST_CARDS = 8;
const PAGE_CARDS = 100;
const PAGE_RUNS = 10;

const element = (id: string) => document.getElementById(id) as HTMLElement;

function gzipped(name: string): Uint8Array<ArrayBuffer> {
  const text = atob(element(`data-${name}`).textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

async function lines(name: string): Promise<string[]> {
  const stream = new Blob([gzipped(name)]).stream().pipeThrough(new DecompressionStream("gzip"));
  return (await new Response(stream).text()).split("\n").slice(0, -1);
}

/** A branch's line holds the card as that branch measured it, or its id if that is the newest. */
function cardsOn(branch: string | null, stored: string[]): CardView[] {
  const start = `[${JSON.stringify(branch)},`;
  const cards = stored.filter((line) => line.startsWith(start)).map((line) => JSON.parse(line)[1]);
  if (branch === null) return cards;
  const newest = new Map(cardsOn(null, stored).map((card) => [card.id, card]));
  return cards.map((card) => newest.get(card) ?? card);
}

function searchText({ id, title, question, latest }: CardView): string {
  const texts = [id, title, question, latest?.claim];
  for (const block of [latest ?? [], latest?.sections ?? []].flat().flatMap((it) => it.blocks)) {
    if (block?.kind === "numbers") texts.push(...block.rows.map((row) => row.name));
    if (block?.kind === "code") texts.push(block.text);
    if (block?.kind === "caveats") texts.push(...block.items.map((item) => item.text));
  }
  return [...texts, ...(latest?.footer.map((it) => it.text) ?? [])].join("\n").toLowerCase();
}

function matching(cards: CardView[], { search, id }: Query): CardView[] {
  if (id !== null) return cards.filter((card) => card.id === id);
  const words = search.toLowerCase().match(/\S+/g);
  if (!words) return cards;
  return cards.filter((card) => {
    const text = searchText(card);
    return words.every((word) => text.includes(word));
  });
}

let histories: Promise<Map<string, Runs>> | undefined;

async function history(id: string, offset: number): Promise<Reply> {
  histories ??= lines("runs").then((all) => new Map(all.map((line) => JSON.parse(line))));
  const { runs, more } = (await histories).get(id) ?? { runs: [], more: false };
  if (offset >= runs.length && more) {
    return { error: `This file holds the newest ${offset} runs. The JSON export has them all.` };
  }
  const end = offset + PAGE_RUNS;
  return { result: { runs: runs.slice(offset, end), more: more || end < runs.length } };
}

async function comparison(branch: string | null, base: string | null): Promise<Reply> {
  const stored: BranchComparison[] = JSON.parse((await lines("branches"))[0] ?? "[]");
  const against = stored.filter((it) => it.base === (base ?? it.base));
  const result = against.find((it) => it.branch === branch) ?? (base ? undefined : against[0]);
  const held = `only the branches that were measured last, against ${stored[0]?.base ?? "its base"}`;
  return result ? { result } : { error: `This file compares ${held}.` };
}

/** Chooses between the panel and the plain cards, which a reader without JavaScript sees. */
const showPanel = (on: boolean) => document.documentElement.classList.toggle("mw-scripted", on);

/** The panel draws only so many cards at once, so a longer list is printed in its plain form. */
function keepForPrinting(plain: HTMLElement, shown: () => CardView[]): void {
  plain.remove();
  addEventListener("beforeprint", () => {
    const drawn = element("panel").querySelectorAll("article").length;
    if (shown().length <= Math.min(drawn, PAGE_CARDS)) return;
    const ids = new Set(shown().map((card) => card.id));
    for (const card of plain.querySelectorAll("article")) {
      card.hidden = !ids.has(card.dataset.measurementId ?? "");
    }
    element("panel").after(plain);
    showPanel(false);
  });
  addEventListener("afterprint", () => {
    plain.remove();
    showPanel(true);
  });
}

const parsed = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

async function start() {
  showPanel(true);
  const plotly = async () => gzipped("plotly");
  const loading = loadPlotly({ plotly }).catch(() => {}); // A chart reports it if this fails.
  await parsed;
  const [first = "", ...stored] = await lines("cards");
  const header: Header = JSON.parse(first);
  let loaded = { branch: null as string | null, cards: cardsOn(null, stored) };
  let shown: CardView[] = [];

  function page(query: Query, after: string | null, size = PAGE_CARDS): Page {
    const { branch } = query;
    if (branch !== loaded.branch) loaded = { branch, cards: cardsOn(branch, stored) };
    shown = matching(loaded.cards, query);
    const rest = shown.slice(shown.findIndex((card) => card.id === after) + 1);
    const cards = rest.slice(0, size);
    return { revision: 0, query, header, cards, more: rest.length > cards.length };
  }

  async function request(request: Request): Promise<Reply> {
    if (request.type === "page") return { result: page(request.query, request.after) };
    if (request.type === "runs") return history(request.id, request.offset);
    if (request.type === "branches") return comparison(request.branch, request.base);
    if (request.type === "section")
      return { error: "This file has only the first trends of a card." };
    return { error: "An exported file cannot do that." };
  }

  const firstPage = page(ALL, null, location.hash ? PAGE_CARDS : FIRST_CARDS);
  mount(element("panel"), { layout: "page", request, plotly, firstPage });
  keepForPrinting(element("plain"), () => shown);
  // The cards below the first screen wait for its charts. Then they are there to find and print.
  await loading;
  await new Promise((resolve) => setTimeout(resolve));
  await inTurn(async () => {});
  element("panel").querySelector<HTMLElement>(".mw-more")?.click();
}

// If the panel cannot start, as in an old browser, the plain cards are shown instead.
start().catch(() => showPanel(false));
