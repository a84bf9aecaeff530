import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Page } from "./protocol";
import { onScroll, useWidth } from "./visibility";

const FIRST_COLUMN = "--mw-first-column";

/** The cards that the reader is at, and where they are; none if they have not begun to read. */
function readingPosition(list: HTMLElement, scroller: Element) {
  const cards = [...list.querySelectorAll("article")];
  const edge = scroller === list ? list.getBoundingClientRect().top : 0;
  const scrolled = (cards[0]?.getBoundingClientRect().top ?? edge) < edge - 4;
  const opened = list.querySelector("[data-used] [aria-expanded=true]");
  if (!scrolled && !opened) return [];
  const end = Math.min(innerHeight, scroller === list ? list.getBoundingClientRect().bottom : 1e9);
  const from = cards.findIndex((card) => card.getBoundingClientRect().bottom > edge);
  const places = cards.slice(from, from + 12).map((card) => {
    const was = card.getBoundingClientRect();
    const shown = Math.min(was.bottom, end) - Math.max(was.top, edge);
    const used = shown > 0 ? Number(card.dataset.used ?? 0) : 0;
    return { card, was, used, cut: was.top < edge - 4 && shown < (end - edge) / 2 };
  });
  // The one last used; else the first that is more than the tail of a card above.
  return places.sort((a, b) => b.used - a.used || Number(a.cut) - Number(b.cut));
}

/** In a grid, a new first card would move every other one to its next column. */
function keepColumn(list: HTMLElement, card: Element, left: number): void {
  const columns = getComputedStyle(card.parentElement as Element).gridTemplateColumns.split(" ");
  for (let first = 1; first <= columns.length; first++) {
    list.style.setProperty(FIRST_COLUMN, String(first));
    if (Math.abs(card.getBoundingClientRect().left - left) < 30) return;
  }
  list.style.removeProperty(FIRST_COLUMN);
}

/** Keeps what is being read in its place as cards change, and counts the new ones above it. */
export function useSteadyList(ref: RefObject<HTMLElement | null>, page: Page, withPage: boolean) {
  const [unseen, setUnseen] = useState(0);
  const previous = useRef(page);
  const list = ref.current;
  const scroller = withPage ? document.documentElement : list;
  const width = useWidth(ref);
  const closeUp = () => void list?.style.removeProperty(FIRST_COLUMN);

  // Measured before the new cards are in the document, and put back after.
  const anchors =
    list && scroller && previous.current !== page ? readingPosition(list, scroller) : [];
  useLayoutEffect(() => {
    const { query, cards } = previous.current;
    previous.current = page;
    const anchor = anchors.find(({ card }) => card.isConnected);
    if (JSON.stringify(query) !== JSON.stringify(page.query)) {
      list?.scrollTo(0, 0);
      setUnseen(0);
    } else if (anchor && list && scroller) {
      const known = new Set(cards.map((card) => card.id));
      const added = page.cards.findIndex((card) => known.has(card.id));
      if (added > 0 && scroller.scrollTop > 0) keepColumn(list, anchor.card, anchor.was.left);
      scroller.scrollTop += anchor.card.getBoundingClientRect().top - anchor.was.top;
      if (added > 0 && scroller.scrollTop > 0) setUnseen((count) => count + added);
    }
  }, [page]);

  useLayoutEffect(closeUp, [width]);
  useEffect(() => {
    if (!unseen) return closeUp();
    const clearAtTop = () => void (scroller?.scrollTop || setUnseen(0));
    return onScroll(list, clearAtTop);
  }, [unseen, scroller]);

  return { unseen, toTop: () => scroller?.scrollTo(0, 0) };
}
