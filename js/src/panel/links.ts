/** A page's address says what it shows: `#ID&branch=NAME&search=WORDS`, each part optional. */
import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { type Feed, same } from "./feed";
import type { Host } from "./host";
import type { Query } from "./protocol";

export function hashOf({ id, branch, search }: Query): string {
  const named = Object.entries({ branch, search }).filter(([, value]) => value);
  const parts = named.map(([name, value]) => `&${name}=${encodeURIComponent(value ?? "")}`);
  return `#${encodeURIComponent(id ?? "")}${parts.join("")}`;
}

export function addressed(): Query {
  const parts = new URLSearchParams(`id=${location.hash.slice(1)}`);
  const [id, branch] = [parts.get("id") || null, parts.get("branch") || null];
  return { id, branch, search: parts.get("search")?.slice(0, 500) ?? "" };
}

/**
 * Follows the address: to its card in the list if that is loaded, else to a list of it alone.
 * Gives the id of that card, and a way to choose other cards that keeps the address true.
 */
export function useLinks(host: Host, feed: Feed, root: RefObject<HTMLElement | null>) {
  const [meant, setMeant] = useState<{ id: string } | null>(null);
  const hasAddress = host.layout === "page";
  const ready = Boolean(feed.page);
  useEffect(() => {
    if (!hasAddress || !ready) return;
    let latest: Query;
    const follow = async () => {
      const wanted = addressed();
      const { id } = wanted;
      latest = wanted;
      if (id && document.getElementById(id)) return; // A heading of the page around the panel.
      const isLoaded = () => feed.page?.cards.some((card) => card.id === id);
      if (!host.bare) {
        const list = { ...wanted, id: null };
        if (!same(list, feed.query)) await feed.load(list);
        if (id && latest === wanted && !isLoaded()) await feed.load(wanted);
      }
      if (latest === wanted) setMeant(id ? { id } : null);
    };
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, [host, feed, ready]);
  useLayoutEffect(() => {
    if (meant) root.current?.querySelector("article[aria-current]")?.scrollIntoView();
  }, [meant]);

  function choose(query: Query): void {
    if (hasAddress) {
      const hash = hashOf(query);
      const address = new URL(hash === "#" ? "" : hash, location.href);
      history[feed.query.id ? "pushState" : "replaceState"](null, "", address);
    }
    setMeant(null);
    feed.load(query);
  }
  return { meant: meant?.id, choose };
}
