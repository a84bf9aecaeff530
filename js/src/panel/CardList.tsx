import type { ComponentProps } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Card } from "./Card";
import { useServices } from "./context";
import type { Page } from "./protocol";
import { useNear } from "./visibility";

const CROWD = 100;

/** A card that is drawn again only when one of its props changes. */
function StillCard(props: ComponentProps<typeof Card>) {
  return useMemo(() => <Card {...props} />, Object.values(props));
}

function More({ extend, page }: { extend(): void; page: Page }) {
  const ref = useRef<HTMLButtonElement>(null);
  const near = useNear(ref, 600);
  useEffect(() => {
    // `near` is still that of the shorter list just after a page has been added.
    const below = (ref.current?.getBoundingClientRect().top ?? 0) - innerHeight;
    if (near && below < 1200) extend();
  }, [near, page.cards.length]);
  return (
    <button ref={ref} type="button" class="mw-button mw-more" onClick={extend}>
      Show more
    </button>
  );
}

/** The card that the reader is at, if they have scrolled or opened something, and where it is. */
function readingPosition(list: HTMLElement, scroller: Element) {
  const cards = [...list.querySelectorAll("article")];
  const edge = scroller === list ? list.getBoundingClientRect().top : 0;
  const scrolled = (cards[0]?.getBoundingClientRect().top ?? edge) < edge - 4;
  if (!scrolled && !list.querySelector("[aria-expanded=true]")) return [];
  const from = cards.findIndex((card) => card.getBoundingClientRect().bottom > edge);
  return cards
    .slice(from, from + 3)
    .map((card) => ({ card, top: card.getBoundingClientRect().top }));
}

export function CardList({ page, extend }: { page: Page; extend(): void }) {
  const { host } = useServices();
  const ref = useRef<HTMLDivElement>(null);
  const [unseen, setUnseen] = useState(0);
  const previous = useRef(page);
  const list = ref.current;
  const scroller = host.layout === "page" ? document.documentElement : list;

  // Measured before the new cards are in the document, and put back after.
  const anchors =
    list && scroller && previous.current !== page ? readingPosition(list, scroller) : [];
  useLayoutEffect(() => {
    const { query, cards } = previous.current;
    previous.current = page;
    const anchor = anchors.find(({ card }) => card.isConnected);
    if (query !== page.query) {
      list?.scrollTo(0, 0);
      setUnseen(0);
    } else if (anchor && scroller) {
      scroller.scrollTop += anchor.card.getBoundingClientRect().top - anchor.top;
      const added = page.cards.findIndex((card) => card.id === cards[0]?.id);
      if (added > 0 && scroller.scrollTop > 0) setUnseen((count) => count + added);
    }
  }, [page]);

  useEffect(() => {
    if (!unseen) return;
    const clearAtTop = () => scroller?.scrollTop || setUnseen(0);
    addEventListener("scroll", clearAtTop, true);
    return () => removeEventListener("scroll", clearAtTop, true);
  }, [unseen, scroller]);

  const { header, cards } = page;
  return (
    <div ref={ref} class="mw-list">
      <div class="mw-unseen">
        {unseen > 0 && (
          <button
            type="button"
            class="mw-button mw-primary"
            onClick={() => scroller?.scrollTo(0, 0)}
          >
            ↑ {unseen} new
          </button>
        )}
      </div>
      <div class="mw-grid">
        {cards.map((card) => (
          <StillCard
            key={card.id}
            card={card}
            canSend={header.can_send}
            activity={
              Object.hasOwn(header.activity, card.id) ? header.activity[card.id] : undefined
            }
            schedule={
              Object.hasOwn(header.schedules, card.id) ? header.schedules[card.id] : undefined
            }
            crowded={cards.length > CROWD}
          />
        ))}
      </div>
      {page.more && <More page={page} extend={extend} />}
    </div>
  );
}
