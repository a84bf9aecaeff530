import { options } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

/** Draws what `change` changes before it returns: a browser prints without waiting. */
function atOnce(change: () => void): void {
  const { debounceRendering } = options;
  const pending: (() => void)[] = [];
  options.debounceRendering = (draw) => void pending.push(draw);
  try {
    change();
    for (let draw = pending.shift(); draw; draw = pending.shift()) draw();
  } finally {
    options.debounceRendering = debounceRendering;
  }
}

/** Whether the page is being printed. On paper nothing can be opened, scrolled or updated. */
export function usePrinting(): boolean {
  const [printing, setPrinting] = useState(false);
  useLayoutEffect(() => {
    const ended = new AbortController();
    addEventListener("beforeprint", () => atOnce(() => setPrinting(true)), ended);
    addEventListener("afterprint", () => atOnce(() => setPrinting(false)), ended);
    return () => ended.abort();
  }, []);
  return printing;
}
