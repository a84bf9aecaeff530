import { useState } from "preact/hooks";
import { Pending, Phrase } from "./Blocks";
import { useLoaded, useServices } from "./context";
import type { ChangeRow, Page } from "./protocol";

const FIRST_ROWS = 20;

function Change({ row }: { row: ChangeRow }) {
  const { bar, verdict } = row;
  return (
    <li class="mw-change">
      <bdi class="mw-name">{row.label}</bdi>
      <span class="mw-ends">
        {row.base && <span class="mw-muted">{row.base} → </span>}
        {row.value}
      </span>
      <span class={`mw-bar mw-${verdict.tone}`} aria-hidden="true">
        {bar && <i style={{ left: `${bar.low}%`, right: `${100 - bar.high}%` }} />}
        {bar && <b style={{ left: `${bar.at}%` }} />}
      </span>
      <span class="mw-verdict">
        <b class={`mw-${verdict.tone}`}>{row.change}</b>{" "}
        {row.interval && <span class="mw-muted">({row.interval}) </span>}
        <Phrase text={verdict} />
      </span>
    </li>
  );
}

interface ChoiceProps {
  label: string;
  value: string;
  branches: string[];
  choose(branch: string): void;
}

function BranchChoice({ label, value, branches, choose }: ChoiceProps) {
  return (
    <select aria-label={label} value={value} onChange={(it) => choose(it.currentTarget.value)}>
      {branches.map((branch) => (
        <option value={branch}>{branch}</option>
      ))}
    </select>
  );
}

/** Every quantity of one branch against another, worst first. It follows new filings. */
export function CompareBranches({ page }: { page: Page }) {
  const { ask, printing } = useServices();
  const [chosen, setChosen] = useState<{ branch?: string; base?: string }>({});
  const [whole, setWhole] = useState(false);
  const branch = chosen.branch ?? page.query.branch;
  const base = chosen.base ?? null;
  const { result, error } = useLoaded(
    () => ask({ type: "branches", branch, base }),
    [branch, base, page.revision],
  );
  const pair = { branch: result?.branch, base: result?.base, ...chosen };
  const branches = page.header.compared;
  const rows = result?.rows ?? [];
  return (
    <section class="mw-card mw-stack mw-compare" aria-label="Compare branches">
      {pair.branch && pair.base && (
        <div class="mw-controls">
          <BranchChoice
            label="Branch to judge"
            value={pair.branch}
            branches={branches}
            choose={(branch) => setChosen({ ...pair, branch })}
          />
          <span class="mw-muted">against</span>
          <BranchChoice
            label="Base"
            value={pair.base}
            branches={branches}
            choose={(base) => setChosen({ ...pair, base })}
          />
        </div>
      )}
      {result ? (
        <p class="mw-text" role="status">
          <Phrase text={result.conclusion} />
        </p>
      ) : (
        <Pending error={error} />
      )}
      {rows.length > 0 && (
        <ul class="mw-numbers">
          {(whole || printing ? rows : rows.slice(0, FIRST_ROWS)).map((row) => (
            <Change row={row} />
          ))}
        </ul>
      )}
      {result && rows.length > FIRST_ROWS && (
        <button type="button" class="mw-link" onClick={() => setWhole(!whole)}>
          Show {whole ? FIRST_ROWS : rows.length.toLocaleString("en")} of{" "}
          {result.total.toLocaleString("en")} rows
        </button>
      )}
    </section>
  );
}
