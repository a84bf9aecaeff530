import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Blocks, Pending } from "./Blocks";
import { messageOf, useLoaded, useServices } from "./context";
import { Menu, useActionItems } from "./Menu";
import type { CardView, RunView } from "./protocol";
import { RunBody } from "./RunBody";
import { Time } from "./Time";

function Comparison({ id, runs }: { id: string; runs: [string, string] }) {
  const { ask } = useServices();
  const { result, error } = useLoaded(() => ask({ type: "compare", id, run_ids: runs }), runs);
  return (
    <div class="mw-section mw-stack">
      {result ? <Blocks blocks={result.blocks} /> : <Pending error={error} />}
    </div>
  );
}

interface RowProps {
  id: string;
  run: RunView;
  picked: boolean;
  pick?: () => void;
  children: ComponentChildren;
}

function RunRow({ id, run, picked, pick, children }: RowProps) {
  const [open, setOpen] = useState(false);
  const items = useActionItems(run.actions);
  return (
    <li class="mw-stack">
      <div class="mw-row">
        <button
          type="button"
          class="mw-toggle mw-run"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        >
          <span class="mw-dotted mw-muted">
            <Time at={run.measured_at} />
            {run.meta.map((text) => (
              <bdi>{text}</bdi>
            ))}
          </span>
          {run.value && <b>{run.value}</b>}
        </button>
        {pick && <input type="checkbox" aria-label="Compare" checked={picked} onChange={pick} />}
        <Menu label="Run actions" items={items} />
      </div>
      <p dir="auto" class="mw-text">
        {run.claim}
      </p>
      {run.note && (
        <p dir="auto" class="mw-text">
          <b>Note: </b>
          {run.note}
        </p>
      )}
      {open && <RunBody id={id} run={run} />}
      {children}
    </li>
  );
}

/** Every run of a card, newest first. Any two can be compared. */
export function History({ card }: { card: CardView }) {
  const { ask, host, show } = useServices();
  const [picked, setPicked] = useState<string[]>([]);
  const [, redraw] = useState(0);
  const [shown] = useState({ oldest: "" });
  const { id } = card;

  // When the card changes, load as far back as before, so that no open run drops out.
  const { result, error } = useLoaded(async () => {
    const loaded = await ask({ type: "runs", id, offset: 0 });
    const runs = [...loaded.runs];
    let { more } = loaded;
    while (more && shown.oldest && !runs.some((run) => run.run_id === shown.oldest)) {
      const next = await ask({ type: "runs", id, offset: runs.length });
      runs.push(...next.runs);
      more = next.more;
    }
    return { runs, more };
  }, [card]);
  if (!result) return <Pending error={error} />;
  shown.oldest = result.runs.at(-1)?.run_id ?? "";

  const extend = async () => {
    const offset = result.runs.length;
    const next = await ask({ type: "runs", id, offset });
    Object.assign(result, {
      runs: [...result.runs.slice(0, offset), ...next.runs],
      more: next.more,
    });
    redraw(result.runs.length);
  };
  const pick = (run: string) =>
    setPicked(
      picked.includes(run) ? picked.filter((it) => it !== run) : [...picked, run].slice(-2),
    );
  const comparable = host.subscribe && result.runs.length > 1;
  const [first, second] = picked;

  return (
    <>
      {comparable && <p class="mw-muted mw-small">Tick two runs to compare them.</p>}
      <ol class="mw-runs">
        {result.runs.map((run) => (
          <RunRow
            key={run.run_id}
            id={id}
            run={run}
            picked={picked.includes(run.run_id)}
            pick={comparable ? () => pick(run.run_id) : undefined}
          >
            {first && second === run.run_id && <Comparison id={id} runs={[first, second]} />}
          </RunRow>
        ))}
      </ol>
      {result.more && (
        <button
          type="button"
          class="mw-link"
          onClick={() => extend().catch((error) => show({ notice: messageOf(error) }))}
        >
          Show earlier runs
        </button>
      )}
    </>
  );
}
