import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf, useServices } from "./context";
import { inTurn, layoutAt, loadedPlotly, loadPlotly, type Plotly, themed } from "./plot";
import type { Figure } from "./protocol";
import { useNear, useWidth } from "./visibility";

/** A figure that is drawn only while it is near the screen, or being printed. */
export function Chart({ figure }: { figure: Figure }) {
  const { host, dark, printing } = useServices();
  const ref = useRef<HTMLDivElement>(null);
  const drawnBy = useRef<Plotly | null>(null);
  const near = useNear(ref, 300);
  const width = useWidth(ref);
  const [error, setError] = useState<string | null>(null);

  useLayoutEffect(() => {
    const element = ref.current;
    if (!element || !(width || printing)) return;
    const wanted = new AbortController();
    const draw = async (plotly: Plotly) => {
      if (wanted.signal.aborted) return;
      drawnBy.current = plotly;
      const { fontFamily } = getComputedStyle(element);
      await plotly.react(element, themed(figure, width || element.clientWidth, dark, fontFamily));
      setError(null);
    };
    const atHand = printing && loadedPlotly();
    if (atHand) draw(atHand).catch((error) => setError(messageOf(error)));
    else if (!near) drawnBy.current?.purge(element);
    else {
      loadPlotly(host)
        .then((plotly) => inTurn(() => draw(plotly)))
        .catch((error) => setError(messageOf(error)));
    }
    return () => wanted.abort();
  }, [figure, near, width, dark, host, printing]);

  useLayoutEffect(() => {
    const element = ref.current;
    return () => element && drawnBy.current?.purge(element);
  }, []);

  return (
    <>
      {error && <p class="mw-error">This chart could not be drawn: {error}</p>}
      <div class="mw-chart" role="img" aria-label={figure.label}>
        <div ref={ref} style={{ height: `${error ? 0 : layoutAt(figure, width).height}px` }} />
      </div>
    </>
  );
}
