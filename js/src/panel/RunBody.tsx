import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Blocks, Pending, Phrase } from "./Blocks";
import { useLoaded, useServices } from "./context";
import type { RunView, Section, Text } from "./protocol";

interface Part {
  key: string;
  label: string;
  open?: boolean;
  content: ComponentChildren;
}

function LateSection({ id, run, section }: { id: string; run: RunView; section: Section }) {
  const { ask } = useServices();
  const { result, error } = useLoaded(
    () => ask({ type: "section", id, run_id: run.run_id, key: section.key }),
    [run],
  );
  return result ? <Blocks blocks={result.blocks} /> : <Pending error={error} />;
}

interface Props {
  id: string;
  run: RunView;
  history?: Part;
  notes?: Text[];
}

/** What a run shows below its claim: data, caveats, collapsed sections and the footer. */
export function RunBody({ id, run, history, notes = [] }: Props) {
  const [toggled, setToggled] = useState<Record<string, boolean>>({});
  const parts: Part[] = run.sections.map((section) => ({
    ...section,
    content: section.blocks ? (
      <Blocks blocks={section.blocks} />
    ) : (
      <LateSection id={id} run={run} section={section} />
    ),
  }));
  if (history) parts.splice(1, 0, history);
  const isOpen = (part: Part) => toggled[part.key] ?? part.open ?? false;
  const footer = [...run.footer, ...notes];

  return (
    <>
      <Blocks blocks={run.blocks} />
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
    </>
  );
}
