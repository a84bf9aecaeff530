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

/** A card, with the text that a search looks in. */
type Stored = [card: CardView, search: string];

/** A branch's line holds the card as that branch measured it, or its id if that is the newest. */
function cardsOn(branch: string | null, stored: string[]): Stored[] {
  const start = `[${JSON.stringify(branch)},`;
  const lines = stored.filter((line) => line.startsWith(start));
  const cards = lines.map((line) => JSON.parse(line).slice(1));
  if (branch === null) return cards;
  const newest = new Map(cardsOn(null, stored).map((each) => [each[0].id, each]));
  return cards.map((each) => newest.get(each[0]) ?? each);
}

/** As Python's `casefold`, which the stored text has been through. */
const folded = (text: string) => text.toUpperCase().toLowerCase().replaceAll("ς", "σ");

function matching(cards: Stored[], { search, id }: Query): CardView[] {
  const words = folded(search).match(/\S+/g) ?? [];
  const found = cards.filter(([, text]) => words.every((word) => text.includes(word)));
  return found.map(([card]) => card).filter((card) => card.id === (id ?? card.id));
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

const parsed = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

async function start() {
  showPanel(true);
  const plotly = async () => gzipped("plotly");
  const loading = loadPlotly({ plotly }).catch(() => {}); // A chart reports it if this fails.
  await parsed;
  const [first = "", ...stored] = await lines("cards");
  const header: Header = JSON.parse(first);
  let loaded = { branch: null as string | null, cards: cardsOn(null, stored) };
  const summaries = new Map<string | null, Header["summary"]>(
    JSON.parse((await lines("branches"))[1] ?? "[]"),
  );

  function everyCard(query: Query): CardView[] {
    const { branch } = query;
    if (branch !== loaded.branch) loaded = { branch, cards: cardsOn(branch, stored) };
    return matching(loaded.cards, query);
  }

  function page(query: Query, after: string | null, size = PAGE_CARDS): Page {
    const shown = everyCard(query);
    const rest = shown.slice(shown.findIndex((card) => card.id === after) + 1);
    const cards = rest.slice(0, size);
    const own = {
      matching: shown.length,
      empty: query.id
        ? "The measurement that this link names is not here."
        : "No measurement matches",
      summary: query.branch ? (summaries.get(query.branch) ?? []) : header.summary,
    };
    const more = rest.length > cards.length;
    return {
      revision: 0,
      query,
      header: header.count ? { ...header, ...own } : header,
      cards,
      more,
    };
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
  mount(element("panel"), { layout: "page", request, plotly, firstPage, everyCard });
  element("plain").remove();
  // The cards below the first screen wait for its charts. Then they are there to find and print.
  await loading;
  await new Promise((resolve) => setTimeout(resolve));
  await inTurn(async () => {});
  element("panel").querySelector<HTMLElement>(".mw-more")?.click();
}

// If the panel cannot start, as in an old browser, the plain cards are shown instead.
start().catch(() => showPanel(false));
