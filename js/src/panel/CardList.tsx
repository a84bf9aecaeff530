import type { ComponentProps } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { Card } from "./Card";
import { useServices } from "./context";
import type { Page } from "./protocol";
import { useSteadyList } from "./steady";
import { onScroll, useWidth } from "./visibility";

const CROWD = 100;
const AHEAD_PX = 800;

/** A card that is drawn again only when one of its props changes. */
function StillCard(props: ComponentProps<typeof Card>) {
  return useMemo(() => <Card {...props} />, Object.values(props));
}

function More({ extend, page }: { extend(): void; page: Page }) {
  const ref = useRef<HTMLButtonElement>(null);
  const width = useWidth(ref);
  // By position, since a notebook may clip the end of the list from an IntersectionObserver.
  useEffect(() => {
    const extendIfNear = () => {
      const button = ref.current;
      if (!width || !button?.parentElement) return;
      const { top, bottom } = button.parentElement.getBoundingClientRect();
      const edge = Math.min(bottom, Math.max(top, 0) + innerHeight);
      if (button.getBoundingClientRect().top - edge < AHEAD_PX) extend();
    };
    extendIfNear();
    return onScroll(ref.current, extendIfNear);
  }, [width, page.cards.length, page.query]);
  return (
    <button ref={ref} type="button" class="mw-button mw-more" onClick={extend}>
      Show more
    </button>
  );
}

export function CardList({ page, meant, extend }: { page: Page; meant?: string; extend(): void }) {
  const ref = useRef<HTMLDivElement>(null);
  const { unseen, toTop } = useSteadyList(ref, page, useServices().host.layout === "page");
  const { header, cards } = page;
  return (
    <div ref={ref} class="mw-list">
      <div class="mw-unseen">
        {unseen > 0 && (
          <button type="button" class="mw-button mw-primary" onClick={toTop}>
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
            branch={page.query.branch}
            meant={card.id === meant}
            crowded={cards.length > CROWD}
          />
        ))}
      </div>
      {page.more && <More page={page} extend={extend} />}
    </div>
  );
}
