import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Pending } from "./Blocks";
import { CardList } from "./CardList";
import { CompareBranches } from "./CompareBranches";
import { type Ask, ServicesContext } from "./context";
import { ALL, Feed, same } from "./feed";
import type { Host } from "./host";
import { useLinks } from "./links";
import { useOutcomes } from "./outcomes";
import { usePrinting } from "./printing";
import type { Header, Page } from "./protocol";
import { Summary } from "./Summary";
import { exact, useClock } from "./Time";
import { Toolbar } from "./Toolbar";
import { useDark } from "./theme";

const SLOW_MS = 1200;
const longDay = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });
const PRINTED_CARDS = 1000;
const FIRST_SCREEN_MS = 500;

/** A way to ask the host, and whether the reader has been waiting for it unusually long. */
function useAsk(host: Host): [Ask, boolean] {
  const [overdue, setOverdue] = useState(0);
  const [ask] = useState<Ask>(() => async (request: Parameters<Ask>[0]) => {
    let late = 0;
    const timer = setTimeout(() => {
      late = request.type === "changes" ? 0 : 1;
      setOverdue((count) => count + late);
    }, SLOW_MS);
    try {
      const reply = await host.request(request);
      if ("error" in reply) throw new Error(reply.error);
      return reply.result as never;
    } finally {
      clearTimeout(timer);
      setOverdue((count) => count - late);
    }
  });
  return [ask, overdue > 0];
}

function useFeed(host: Host, ask: Ask): Feed {
  const [feed] = useState(() => new Feed(ask, Boolean(host.subscribe), host.firstPage));
  const [, redraw] = useState({});
  useLayoutEffect(() => {
    feed.onChange = () => redraw({});
    if (feed.page) feed.notify();
    else feed.load(ALL);
    return host.subscribe?.((changes) => feed.notify(changes));
  }, [feed, host]);
  useLayoutEffect(() => host.onFirstPage?.((page) => feed.offer(page)), [feed, host]);
  return feed;
}

/** Why the panel is not live, if it is not. It catches up when it is again. */
function useTrouble(host: Host, feed: Feed): string | null {
  const [trouble, setTrouble] = useState<string | null>(null);
  useLayoutEffect(
    () =>
      host.onTrouble?.((now) => {
        setTrouble(now);
        if (!now) feed.notify();
      }),
    [host, feed],
  );
  return trouble;
}

/** A page is printed without a chance to ask for anything, so it loads its cards beforehand. */
function useAllLoaded(host: Host, feed: Feed) {
  const { page, error } = feed;
  const isWanted = host.layout === "page" && !host.everyCard && !error;
  useEffect(() => {
    if (!isWanted || !page?.more || page.cards.length >= PRINTED_CARDS) return;
    const timer = setTimeout(() => feed.extend(true), page.cards.length > 50 ? 0 : FIRST_SCREEN_MS);
    return () => clearTimeout(timer);
  }, [isWanted, page?.query, page?.cards.length, page?.more]);
}

/** The line under a report's title. */
function usePageState(state: string) {
  const today = longDay.format(useClock([]));
  useLayoutEffect(() => {
    const line = document.getElementById("mw-live");
    if (line) line.textContent = [today, state].filter(Boolean).join(" · ");
  }, [today, state]);
}

/** What the toolbar says on a screen. */
function Printed({ page }: { page: Page }) {
  const { query, cards, header, more } = page;
  const parts = [
    `Printed ${exact(Date.now())}`,
    query.branch && `on the branch ${query.branch}`,
    query.search && `matching “${query.search}”`,
    more && `only the newest ${cards.length} of ${header.matching} measurements`,
  ];
  return <p class="mw-muted">{parts.filter(Boolean).join(" · ")}</p>;
}

function Empty({ header }: { header: Header }) {
  return (
    <div class="mw-empty mw-stack">
      <h3>{header.empty ?? "No measurements yet"}</h3>
      {!header.empty && !header.read_only && (
        <>
          <p>To connect your coding agent, run this in the project, then start the agent again:</p>
          <pre>measure-widget init</pre>
          <p>Ask it a question that has a number for an answer. The card appears here by itself.</p>
          <p class="mw-muted">Or file one from Python:</p>
          <pre>
            mw.record(title="Build time", claim="A build takes 163 s.", value=163, unit="s")
          </pre>
        </>
      )}
    </div>
  );
}

export function Panel({ host }: { host: Host }) {
  const root = useRef<HTMLDivElement>(null);
  const dark = useDark(root);
  const [ask, slow] = useAsk(host);
  const feed = useFeed(host, ask);
  const trouble = useTrouble(host, feed);
  const printing = usePrinting();
  const { act, show, overlay } = useOutcomes(ask, feed, root);
  const given = { host, ask, dark: dark && !printing, act, show, printing, offline: !!trouble };
  const services = useMemo(() => given, Object.values(given));
  const { meant, choose } = useLinks(host, feed, root);
  useAllLoaded(host, feed);
  const [comparing, setComparing] = useState(false);
  const { error, query } = feed;
  usePageState(trouble || error ? "disconnected" : printing ? "" : "updates by itself");
  // The cards of one branch or search must not stay under the name of another.
  const isOther = Boolean(error && feed.page && !same(feed.page.query, query));
  const every = printing && feed.page && host.everyCard?.(feed.page.query);
  const page = feed.page && every ? { ...feed.page, cards: every, more: false } : feed.page;

  return (
    <ServicesContext.Provider value={services}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: only keeps keys from the notebook. */}
      <div
        ref={root}
        class={`mw-panel mw-${host.layout} mathjax_ignore tex2jax_ignore`}
        style={{ colorScheme: services.dark ? "dark" : "light" }}
        tabIndex={-1}
        onKeyDown={(event) => event.ctrlKey || event.metaKey || event.stopPropagation()}
      >
        {page && !host.bare && (
          <Toolbar
            header={page.header}
            query={query}
            load={choose}
            comparing={comparing}
            compare={setComparing}
          />
        )}
        {printing && page && !host.bare && <Printed page={page} />}
        {trouble && (
          <p class="mw-error mw-trouble" role="alert">
            {trouble}
          </p>
        )}
        {error && !trouble && (
          <div class="mw-row mw-error mw-trouble" role="alert">
            <span>{error}</span>
            <button type="button" class="mw-link" onClick={() => feed.load(query)}>
              Try again
            </button>
          </div>
        )}
        {query.id && (
          <button type="button" class="mw-link" onClick={() => choose({ ...query, id: null })}>
            Show all measurements
          </button>
        )}
        {!page && !error && <Pending />}
        {page && comparing && <CompareBranches page={page} />}
        {page && !isOther && !page.query.id && page.header.summary.length > 0 && (
          <Summary summary={page.header.summary} />
        )}
        {page && !isOther && !page.cards.length && !page.more && <Empty header={page.header} />}
        {page && !isOther && <CardList page={page} meant={meant} extend={() => feed.extend()} />}
        {slow && (
          <p class="mw-slow" role="status">
            {host.slowHint ?? "Still waiting for a reply…"}
          </p>
        )}
        {overlay}
      </div>
    </ServicesContext.Provider>
  );
}
