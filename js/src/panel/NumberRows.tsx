import { useState } from "preact/hooks";
import { Blocks, Pending, Phrase } from "./Blocks";
import { useServices } from "./context";
import type { NumberRow, NumberRows as Rows } from "./protocol";
import { useSection } from "./section";

const FIRST_ROWS = 10;

function Sparkline({ heights }: { heights: number[] }) {
  const step = 60 / Math.max(1, heights.length - 1);
  const points = heights.map((height, index) => [2 + index * step, 18 - height * 0.16]);
  const [x, y] = points.at(-1) ?? [];
  return (
    <svg class="mw-sparkline" viewBox="0 0 64 20" aria-hidden="true">
      <polyline points={points.join(" ")} />
      {x !== undefined && <circle cx={x} cy={y} r="2" />}
    </svg>
  );
}

function Opened({ row }: { row: NumberRow }) {
  const { result, error } = useSection(`number:${row.name}`, !row.blocks);
  const blocks = row.blocks ?? result;
  return (
    <div class="mw-section mw-stack">
      {blocks ? <Blocks blocks={blocks} /> : <Pending error={error} />}
    </div>
  );
}

function Row({ row }: { row: NumberRow }) {
  const [open, setOpen] = useState(false);
  const cells = (
    <>
      <bdi class="mw-name">{row.name}</bdi>
      <span class="mw-reading">
        <Sparkline heights={row.sparkline} />
        <b>{row.value}</b>
      </span>
      {row.notes.length > 0 && (
        <span class="mw-notes mw-dotted">
          {row.notes.map((note) => (
            <Phrase text={note} />
          ))}
        </span>
      )}
    </>
  );
  if (!row.opens) return <li class="mw-number-row">{cells}</li>;
  return (
    <li>
      <button
        type="button"
        class="mw-number-row"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        {cells}
      </button>
      {open && <Opened row={row} />}
    </li>
  );
}

/** A run's named numbers, one a row. A row opens that number's trend. */
export function NumberRows({ block }: { block: Rows }) {
  const [asked, setWhole] = useState(false);
  const whole = useServices().printing || asked;
  const isPartial = block.rows.length < block.total;
  const { result, error } = useSection("numbers", asked && isPartial);
  const all = result?.find((it) => it.kind === "numbers")?.rows ?? block.rows;
  return (
    <div>
      <ul class="mw-numbers" aria-label="Numbers">
        {(whole ? all : block.rows.slice(0, FIRST_ROWS)).map((row) => (
          <Row key={row.name} row={row} />
        ))}
      </ul>
      {whole &&
        all.length < block.total &&
        (asked ? <Pending error={error} /> : <p>and {block.total - all.length} more numbers</p>)}
      {block.total > FIRST_ROWS && (
        <button type="button" class="mw-link" onClick={() => setWhole(!whole)}>
          {whole ? `Show ${FIRST_ROWS}` : `Show all ${block.total.toLocaleString("en")}`} numbers
        </button>
      )}
    </div>
  );
}
