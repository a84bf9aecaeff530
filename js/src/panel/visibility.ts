import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

/** Whether the element is on the screen, or within `margin` pixels of it. */
export function useNear(ref: RefObject<Element | null>, margin: number, initial = false): boolean {
  const [near, setNear] = useState(initial);
  useLayoutEffect(() => {
    const options = { rootMargin: `${margin}px`, scrollMargin: `${margin}px` };
    const observer = new IntersectionObserver(
      (entries) => setNear(entries.at(-1)?.isIntersecting ?? false),
      options,
    );
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, [ref, margin]);
  return near;
}

export function useWidth(ref: RefObject<Element | null>): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setWidth(ref.current?.clientWidth ?? 0));
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, [ref]);
  return width;
}

/** Listens for any scrolling around the element, even in a shadow root. Returns how to stop. */
export function onScroll(element: Element | null, listener: () => void): () => void {
  const ended = new AbortController();
  for (const root of [document, element?.getRootNode()]) {
    root?.addEventListener("scroll", listener, { capture: true, signal: ended.signal });
  }
  return () => ended.abort();
}
