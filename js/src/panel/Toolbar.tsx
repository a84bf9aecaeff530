import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Phrase } from "./Blocks";
import { useServices } from "./context";
import { Menu, useActionItems } from "./Menu";
import type { Header, Query } from "./protocol";

const TYPING_PAUSE_MS = 120;

interface Props {
  header: Header;
  query: Query;
  load(query: Query): void;
  comparing: boolean;
  compare(on: boolean): void;
}

export function Toolbar({ header, query, load, comparing, compare }: Props) {
  const [search, setSearch] = useState(query.search);
  const typing = useRef<number | undefined>(undefined);
  const branch = useRef(query.branch);
  branch.current = query.branch;
  // The box follows the query, as after a link, but never while keys are still to be sent.
  useLayoutEffect(() => {
    if (typing.current === undefined) setSearch(query.search);
  }, [query.search]);
  useLayoutEffect(() => () => clearTimeout(typing.current), []);
  function type(text: string) {
    setSearch(text);
    clearTimeout(typing.current);
    typing.current = setTimeout(() => {
      typing.current = undefined;
      load({ search: text, branch: branch.current, id: null });
    }, TYPING_PAUSE_MS);
  }
  const { offline } = useServices();
  const { count, matching } = header;
  const branches = new Set(query.branch ? [...header.branches, query.branch] : header.branches);

  return (
    <div class="mw-toolbar">
      <div class="mw-heading">
        <h2 dir="auto">{header.project}</h2>
        <span class="mw-muted mw-small">
          {matching !== count && `${matching.toLocaleString("en")} of `}
          {count.toLocaleString("en")} measurement{count === 1 ? "" : "s"}
        </span>
        {header.compared.length > 0 && (
          <button
            type="button"
            class="mw-link mw-toggle mw-small"
            aria-expanded={comparing}
            onClick={() => compare(!comparing)}
          >
            Compare branches
          </button>
        )}
        <span class="mw-links mw-small">
          {(offline ? [] : header.links).map((link) => (
            <Phrase text={link} />
          ))}
        </span>
      </div>
      <div class="mw-controls">
        <input
          type="search"
          // biome-ignore lint/a11y/noRedundantRoles: scripts find the box by this attribute.
          role="searchbox"
          aria-label="Search measurements"
          placeholder="Search"
          maxLength={500}
          value={search}
          onInput={(event) => type(event.currentTarget.value)}
        />
        {branches.size > 0 && (
          <select
            aria-label="Branch"
            value={query.branch ?? ""}
            onChange={(event) => load({ ...query, branch: event.currentTarget.value || null })}
          >
            <option value="">All branches</option>
            {[...branches].map((name) => (
              <option value={name}>{name}</option>
            ))}
          </select>
        )}
        <Menu label="Export" spelled items={useActionItems(header.exports)} />
        <Menu label="Panel actions" items={useActionItems(header.actions)} />
      </div>
    </div>
  );
}
