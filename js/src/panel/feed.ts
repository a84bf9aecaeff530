import { type Ask, messageOf } from "./context";
import type { CardView, Changes, Page, Query } from "./protocol";

export const ALL: Query = { search: "", branch: null, id: null };

export const same = (a: Query, b: Query) =>
  a.search === b.search && a.branch === b.branch && a.id === b.id;

/** A reader's place is given up rather than load more new cards than this above it. */
const MOST_NEW = 1000;

const lastId = (page: Page) => page.cards.at(-1)?.id ?? null;

const createdAt = (card: CardView) => Date.parse(card.created_at ?? "");

/** Whether a page goes as far back as an earlier one of the same query did. */
function reaches({ cards, more }: Pick<Page, "cards" | "more">, before: Page): boolean {
  const [last, wanted] = [cards.at(-1), before.cards.at(-1)];
  if (!more || !wanted || !last || cards.length >= before.cards.length + MOST_NEW) return true;
  return cards.some((card) => card.id === wanted.id) || createdAt(last) < createdAt(wanted);
}

function appended(page: Page, next: Page): Page {
  const ids = new Set(next.cards.map((card) => card.id));
  const cards = [...page.cards.filter((card) => !ids.has(card.id)), ...next.cards];
  return { ...page, cards, more: next.more };
}

/** A changed card keeps its place. A new one is left out if it belongs to a page not yet loaded. */
function changed(page: Page, changes: Changes): CardView[] {
  const cards = page.cards.filter((card) => !changes.removed.includes(card.id));
  for (const card of changes.cards.toReversed()) {
    const own = cards.findIndex((other) => other.id === card.id);
    const older = cards.findIndex((other) => createdAt(other) <= createdAt(card));
    if (own >= 0) cards[own] = card;
    else if (older >= 0) cards.splice(older, 0, card);
    else if (!page.more) cards.push(card);
  }
  return cards;
}

/** The cards loaded so far for one query, kept in step with the backend. */
export class Feed {
  error: string | null = null;
  query: Query;
  onChange = () => {};
  private generation = 0;
  private extending = false;
  private refreshing = false;
  private outdated = false;

  constructor(
    private ask: Ask,
    private live: boolean,
    public page?: Page,
  ) {
    this.query = page?.query ?? ALL;
  }

  /** Starts again from the newest card. For the same query, it goes as far back as before. */
  load(query: Query): Promise<void> {
    const before = this.page && same(this.page.query, query) ? this.page : undefined;
    this.query = query;
    const generation = ++this.generation;
    this.onChange();
    return this.attempt(async () => {
      let page = await this.ask({ type: "page", query, after: null, bulk: false });
      while (before && !reaches(page, before) && generation === this.generation) {
        const next = await this.ask({ type: "page", query, after: lastId(page), bulk: true });
        page = appended(page, next);
      }
      if (generation !== this.generation) return;
      this.page = page;
      this.refresh();
    });
  }

  async extend(bulk = false): Promise<void> {
    const { page, generation } = this;
    if (!page?.more || this.extending) return;
    this.extending = true;
    await this.attempt(async () => {
      const request = { type: "page", query: page.query, after: lastId(page), bulk } as const;
      const next = await this.ask(request).finally(() => {
        this.extending = false;
      });
      if (generation !== this.generation || this.page?.query !== page.query) return;
      const overtaken = next.revision < this.page.revision;
      const revision = Math.min(next.revision, this.page.revision);
      this.page = { ...appended(this.page, next), revision };
      if (overtaken) this.refresh();
    });
  }

  /** Takes the changes that a host pushed if they fit, and asks for them otherwise. */
  notify(changes?: Changes): void {
    const current = this.page && same(this.page.query, this.query);
    if (this.error !== null && !current) this.load(this.query);
    else if (!changes || !this.apply(changes)) this.refresh();
    else {
      this.error = null;
      this.onChange();
    }
  }

  /** Takes a first page that a host has at hand, if changes before it were missed. */
  offer(page: Page): void {
    if (this.page && same(page.query, this.query) && page.revision > this.page.revision) {
      this.notify({ ...page, since: 0, removed: [], reload: true });
    }
  }

  private async refresh(): Promise<void> {
    this.outdated = true;
    if (this.refreshing || !this.live) return;
    this.refreshing = true;
    while (this.outdated && this.page) {
      this.outdated = false;
      const { query, revision } = this.page;
      await this.attempt(async () => {
        this.apply(await this.ask({ type: "changes", query, since: revision }));
      });
    }
    this.refreshing = false;
  }

  private apply(changes: Changes): boolean {
    const { page } = this;
    if (!page || !same(changes.query, page.query) || changes.since > page.revision) return false;
    const { revision, header, reload, more } = changes;
    if (revision < page.revision && !reload) return true;
    if (reload && reaches(changes, page)) {
      this.page = { ...page, revision, header, cards: changes.cards, more };
    } else if (reload) {
      this.page = { ...page, revision, header };
      this.load(this.query);
    } else {
      this.page = { ...page, revision, header, cards: changed(page, changes) };
    }
    return true;
  }

  private async attempt(work: () => Promise<void>): Promise<void> {
    try {
      await work();
      this.error = null;
    } catch (error) {
      this.error = messageOf(error);
    }
    this.onChange();
  }
}
