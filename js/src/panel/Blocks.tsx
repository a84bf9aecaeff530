import { Chart } from "./Chart";
import { useServices } from "./context";
import { DataTable } from "./DataTable";
import { NumberRows } from "./NumberRows";
import type { Code, RunView, Text } from "./protocol";

export type Block = RunView["blocks"][number];

export function Phrase({ text }: { text: Text }) {
  return (
    <span class={`mw-${text.tone}`}>
      {text.label && <b>{text.label} </b>}
      {text.text}
    </span>
  );
}

const DIFF_TONES: Record<string, string> = { "+": "mw-added", "-": "mw-removed" };

function CodeBlock({ code }: { code: Code }) {
  const { show } = useServices();
  const copy = () => show({ clipboard: code.text, notice: "Copied." });
  return (
    <div class="mw-code">
      <div class="mw-row">
        <span class="mw-muted">{code.label}</span>
        {!code.diff && (
          <button type="button" class="mw-link" aria-label={`Copy: ${code.label}`} onClick={copy}>
            Copy
          </button>
        )}
      </div>
      <pre>
        {code.diff
          ? code.text
              .split("\n")
              .map((line) => <div class={DIFF_TONES[line.charAt(0)]}>{line}</div>)
          : code.text}
      </pre>
    </div>
  );
}

function OneBlock({ block }: { block: Block }) {
  switch (block.kind) {
    case "text":
      return (
        <p dir="auto" class="mw-text">
          <Phrase text={block} />
        </p>
      );
    case "headline":
      return (
        <p class="mw-headline">
          <strong class={block.value.length > 12 ? "mw-long" : ""}>{block.value}</strong>{" "}
          {block.unit && <span class="mw-unit">{block.unit}</span>}{" "}
          {block.note && <Phrase text={block.note} />}
        </p>
      );
    case "figure":
      return <Chart figure={block} />;
    case "table":
      return <DataTable table={block} />;
    case "numbers":
      return <NumberRows block={block} />;
    case "code":
      return <CodeBlock code={block} />;
    case "items":
      return (
        <div>
          <b dir="auto">{block.label}</b>
          <ul>
            {block.items.map((item) => (
              <li dir="auto">
                <Phrase text={item} />
              </li>
            ))}
          </ul>
        </div>
      );
    case "caveats":
      return (
        <div role="note" class={block.items.length ? "mw-caveats" : "mw-muted mw-small"}>
          {block.items.length ? <b>Read with care</b> : "No caveats were filed."}
          {block.items.length > 0 && (
            <ul>
              {block.items.map(({ text, check }) => (
                <li>
                  {check && (
                    <span class="mw-tag" title="Worked out by measure-widget, not filed">
                      check
                    </span>
                  )}{" "}
                  <bdi>{text}</bdi>
                </li>
              ))}
            </ul>
          )}
        </div>
      );
  }
}

/** Keys go by kind, so that a table keeps its order when a line appears above it. */
export function Blocks({ blocks }: { blocks: Block[] }) {
  const seen = new Map<string, number>();
  return (
    <>
      {blocks.map((block) => {
        const count = (seen.get(block.kind) ?? 0) + 1;
        seen.set(block.kind, count);
        return <OneBlock key={block.kind + count} block={block} />;
      })}
    </>
  );
}

/** Stands in for something that is on its way, or that failed to come. */
export function Pending({ error }: { error?: string }) {
  return <p class={error ? "mw-error" : "mw-muted"}>{error ?? "Loading…"}</p>;
}
