import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { type Block, Blocks, Pending, Phrase } from "./Blocks";
import type { RunView, Section, Text } from "./protocol";
import { RunContext, useSection } from "./section";

interface Part {
  key: string;
  label: string;
  open?: boolean;
  content: ComponentChildren;
}

function LateSection({ section }: { section: Section }) {
  const { result, error } = useSection(section.key);
  return result ? <Blocks blocks={result} /> : <Pending error={error} />;
}

const asTable = (table: Block[]) => (block: Block, at: number, blocks: Block[]) =>
  at === blocks.findIndex((it) => it.kind === "figure") ? table : [block];

interface Props {
  id: string;
  run: RunView;
  onCard?: boolean;
  history?: Part;
  notes?: Text[];
  /** So many cards are being printed that charts give way to their tables, where those are here. */
  plain?: boolean;
}

/** What a run shows below its claim: data, caveats, collapsed sections and the footer. */
export function RunBody({ id, run, onCard = false, history, notes = [], plain }: Props) {
  const [toggled, setToggled] = useState<Record<string, boolean>>({});
  const parts: Part[] = run.sections.map((section) => ({
    ...section,
    content: section.blocks ? (
      <Blocks blocks={section.blocks} />
    ) : (
      <LateSection section={section} />
    ),
  }));
  if (history) parts.splice(1, 0, history);
  const isOpen = (part: Part) => toggled[part.key] ?? part.open ?? false;
  const table = plain && run.sections.find((section) => section.key === "table")?.blocks;
  const footer = [...run.footer, ...notes];

  return (
    <RunContext.Provider value={{ id, run, onCard }}>
      <Blocks blocks={table ? run.blocks.flatMap(asTable(table)) : run.blocks} />
      {parts.length > 0 && (
        <div class="mw-toggles">
          {parts.map((part) => (
            <button
              key={part.key}
              type="button"
              class="mw-link mw-toggle"
              aria-expanded={isOpen(part)}
              onClick={() => setToggled({ ...toggled, [part.key]: !isOpen(part) })}
            >
              {part.label}
            </button>
          ))}
        </div>
      )}
      {parts.filter(isOpen).map((part) => (
        <div key={part.key} class="mw-section mw-stack">
          {part.content}
        </div>
      ))}
      {footer.length > 0 && (
        <p class="mw-footer mw-dotted">
          {footer.map((text) => (
            <Phrase text={text} />
          ))}
        </p>
      )}
    </RunContext.Provider>
  );
}
