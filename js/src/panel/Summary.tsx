import { type Block, Blocks } from "./Blocks";
import type { Header, StaleList, Text } from "./protocol";
import { useClock } from "./Time";

const text = (text: string, label: string | null, tone: Text["tone"]): Text => ({
  ...{ kind: "text", text, label, tone },
});

function staleBy(now: number, { times, items }: StaleList): Block {
  const count = times.filter((time) => Date.parse(time) <= now).length;
  if (!count) return text("none", "Stale:", "plain");
  const more = count - items.length;
  const rest = more > 0 ? [text(`and ${more.toLocaleString("en")} more`, null, "muted")] : [];
  const label = `Stale (${count.toLocaleString("en")})`;
  return { kind: "items", label, items: [...items.slice(0, count), ...rest] };
}

export function Summary({ summary }: Pick<Header, "summary">) {
  const now = useClock(summary.flatMap((block) => (block.kind === "stale" ? block.times : [])));
  const blocks = summary.map((block) => (block.kind === "stale" ? staleBy(now, block) : block));
  return (
    <section class="mw-summary" aria-label="Summary">
      <Blocks blocks={blocks} />
    </section>
  );
}
