import type { CardView, Changes, Page, Protocol, Query, Results } from "./protocol";

export type Request = Protocol["request"];
export type Reply = { result: Results[keyof Results] } | { error: string };

export interface MenuItem {
  label: string;
  run(): unknown;
  danger?: boolean;
}

/** All that the panel needs from the place where it is shown. */
export interface Host {
  /** `embedded` scrolls in a box of limited height, `fill` in its element, `page` with the page. */
  layout: "embedded" | "fill" | "page";
  /** Passes a request to `Backend.handle`. Rejects if the backend cannot be reached. */
  request(request: Request): Promise<Reply>;
  /** The bytes of static/plotly.js.gz. Called at most once for a whole page. */
  plotly(): Promise<BlobPart>;
  /** Only the cards, with no heading or controls above them. */
  bare?: boolean;
  /** Saves the first round trip. */
  firstPage?: Page;
  /**
   * Calls the listener when something changed, with the changes if it has them.
   * Returns how to stop. A host without this is a snapshot, and cannot compare runs.
   */
  subscribe?(listener: (changes?: Changes) => void): () => void;
  /** Calls the listener with each later `firstPage`. */
  onFirstPage?(listener: (page: Page) => void): () => void;
  /** Calls the listener with the reason when it is no longer live, and with `null` when it is. */
  onTrouble?(listener: (trouble: string | null) => void): () => void;
  /** All the cards of a query, for printing, if the host has them at hand. */
  everyCard?(query: Query): CardView[];
  /** Shown while a request takes unusually long. */
  slowHint?: string;
  /** Items for a card's menu that act on the page around the panel. */
  cardMenu?(id: string): MenuItem[];
}
