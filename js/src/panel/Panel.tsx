import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Blocks, Pending } from "./Blocks";
import { CardList } from "./CardList";
import { CompareBranches } from "./CompareBranches";
import { type Ask, ServicesContext } from "./context";
import { ALL, Feed } from "./feed";
import type { Host } from "./host";
import { useOutcomes } from "./outcomes";
import type { Header } from "./protocol";
import { Toolbar } from "./Toolbar";
import { useDark } from "./theme";

const SLOW_MS = 1200;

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
  return feed;
}

/** Follows `#id` in the address: to that card if it is loaded, else to a list of it alone. */
function useCardLinks(host: Host, feed: Feed, root: { current: HTMLElement | null }) {
  const ready = Boolean(feed.page);
  useEffect(() => {
    if (host.layout !== "page" || !ready) return;
    const follow = () => {
      const id = new URLSearchParams(`id=${location.hash.slice(1)}`).get("id");
      if (!id || document.getElementById(id)) return;
      const card = root.current?.querySelector(`[data-measurement-id="${CSS.escape(id)}"]`);
      if (card) card.scrollIntoView();
      else if (feed.page?.more) feed.load({ ...ALL, id });
    };
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, [host, feed, root, ready]);
}

function Empty({ header }: { header: Header }) {
  return (
    <div class="mw-empty mw-stack">
      <h3>{header.count ? "No measurement matches" : "No measurements yet"}</h3>
      {!header.count && !header.read_only && (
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
  const { act, show, overlay } = useOutcomes(ask, feed);
  const services = useMemo(() => ({ host, ask, dark, act, show }), [host, ask, dark, act, show]);
  useCardLinks(host, feed, root);
  const [comparing, setComparing] = useState(false);
  const { page, error, query } = feed;

  return (
    <ServicesContext.Provider value={services}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: only keeps keys from the notebook. */}
      <div
        ref={root}
        class={`mw-panel mw-${host.layout} mathjax_ignore tex2jax_ignore`}
        style={{ colorScheme: dark ? "dark" : "light" }}
        data-lm-suppress-shortcuts
        onKeyDown={(event) => event.ctrlKey || event.metaKey || event.stopPropagation()}
      >
        {page && !host.bare && (
          <Toolbar
            header={page.header}
            query={query}
            load={(query) => feed.load(query)}
            comparing={comparing}
            compare={setComparing}
          />
        )}
        {error && (
          <div class="mw-row mw-error" role="alert">
            <span>{error}</span>
            <button
              type="button"
              class="mw-link"
              onClick={() => feed.load(query, page?.cards.length)}
            >
              Try again
            </button>
          </div>
        )}
        {query.id && (
          <button type="button" class="mw-link" onClick={() => feed.load(ALL)}>
            Show all measurements
          </button>
        )}
        {!page && !error && <Pending />}
        {page && comparing && <CompareBranches page={page} />}
        {page && page.header.summary.length > 0 && (
          <section class="mw-summary" aria-label="Summary">
            <Blocks blocks={page.header.summary} />
          </section>
        )}
        {page && !page.cards.length && !page.more && <Empty header={page.header} />}
        {page && <CardList page={page} extend={() => feed.extend()} />}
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
