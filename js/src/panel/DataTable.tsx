import { useMemo, useState } from "preact/hooks";
import { useServices } from "./context";
import type { Cell, TableBlock } from "./protocol";

const FIRST_ROWS = 10;
const collator = new Intl.Collator(undefined, { numeric: true });

const cellOf = (cell: string | Cell = ""): Cell =>
  typeof cell === "string" ? { text: cell, value: null, tone: "plain" } : cell;

/** Numbers, then text, then empty cells, whichever the direction. */
function compare(a: Cell, b: Cell, direction: number): number {
  if (a.value !== null && b.value !== null) return direction * (a.value - b.value);
  const rank = (cell: Cell) => (cell.value !== null ? 0 : cell.text ? 1 : 2);
  return rank(a) - rank(b) || direction * collator.compare(a.text, b.text);
}

export function DataTable({ table }: { table: TableBlock }) {
  const [sort, setSort] = useState<{ column: number; direction: number } | null>(null);
  const [whole, setWhole] = useState(false);
  const rows = useMemo(() => {
    if (!sort) return table.rows;
    const { column, direction } = sort;
    return table.rows.toSorted((a, b) => compare(cellOf(a[column]), cellOf(b[column]), direction));
  }, [table, sort]);
  const long = !useServices().printing && rows.length > FIRST_ROWS + 2;

  function cycle(column: number) {
    if (sort?.column !== column) setSort({ column, direction: 1 });
    else setSort(sort.direction > 0 ? { column, direction: -1 } : null);
  }
  const order = sort && sort.direction > 0 ? "ascending" : "descending";
  const align = (column: number) => (table.columns[column]?.numeric ? "mw-number" : "");

  return (
    <div>
      <div class="mw-table">
        <table aria-label={table.label}>
          <thead>
            <tr>
              {table.columns.map(({ name }, column) => (
                <th
                  scope="col"
                  class={align(column)}
                  aria-sort={sort?.column === column ? order : undefined}
                >
                  <button type="button" onClick={() => cycle(column)}>
                    {name || `Column ${column + 1}`}
                  </button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {(long && !whole ? rows.slice(0, FIRST_ROWS) : rows).map((row) => (
              <tr>
                {row.map(cellOf).map(({ text, tone }, column) => (
                  <td class={`mw-${tone} ${align(column)} ${text.length > 32 ? "mw-long" : ""}`}>
                    <bdi>{text}</bdi>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {long && (
        <button type="button" class="mw-link" onClick={() => setWhole(!whole)}>
          {whole ? `Show ${FIRST_ROWS} rows` : `Show all ${rows.length.toLocaleString("en")} rows`}
        </button>
      )}
    </div>
  );
}
