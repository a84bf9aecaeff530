// Generated from measure_widget/panel/protocol.py by `npm run types`.

export interface Protocol {
  request: PageRequest | ChangesRequest | SectionRequest | RunsRequest | CompareRequest | BranchesRequest | ActRequest;
  results: Results;
}
export interface PageRequest {
  /**
   * @default "page"
   */
  type: "page";
  query: Query;
  /**
   * @default null
   */
  after: string | null;
  /**
   * @default false
   */
  bulk: boolean;
}
/**
 * Which cards the reader is looking at. `id` follows a link to one card.
 */
export interface Query {
  /**
   * @default ""
   */
  search: string;
  /**
   * @default null
   */
  branch: string | null;
  /**
   * @default null
   */
  id: string | null;
}
export interface ChangesRequest {
  /**
   * @default "changes"
   */
  type: "changes";
  query: Query;
  since: number;
}
export interface SectionRequest {
  /**
   * @default "section"
   */
  type: "section";
  id: string;
  run_id: string;
  key: string;
  /**
   * @default false
   */
  on_card: boolean;
}
export interface RunsRequest {
  /**
   * @default "runs"
   */
  type: "runs";
  id: string;
  /**
   * @default 0
   */
  offset: number;
}
export interface CompareRequest {
  /**
   * @default "compare"
   */
  type: "compare";
  id: string;
  run_ids: [string, string];
}
/**
 * What is left out is chosen for the reader.
 */
export interface BranchesRequest {
  /**
   * @default "branches"
   */
  type: "branches";
  /**
   * @default null
   */
  branch: string | null;
  /**
   * @default null
   */
  base: string | null;
}
export interface ActRequest {
  /**
   * @default "act"
   */
  type: "act";
  name: string;
  /**
   * @default null
   */
  id: string | null;
  args: {
    [k: string]: string;
  };
  query: Query;
}
/**
 * The result of each type of request. A reply is `{"result": ...}` or `{"error": text}`.
 */
export interface Results {
  page: Page;
  changes: Changes;
  section: Blocks;
  runs: Runs;
  compare: Blocks;
  branches: BranchComparison;
  act: Outcome;
}
/**
 * Cards, newest first. With `more`, ask again for those `after` the last one's id.
 */
export interface Page {
  revision: number;
  query: Query;
  header: Header;
  cards: CardView[];
  more: boolean;
}
export interface Header {
  project: string;
  count: number;
  matching: number;
  /**
   * @default null
   */
  empty: string | null;
  branches: string[];
  /**
   * @default []
   */
  compared: string[];
  read_only: boolean;
  /**
   * @default []
   */
  links: Text[];
  /**
   * @default false
   */
  can_send: boolean;
  /**
   * @default {}
   */
  activity: {
    [k: string]: Activity;
  };
  /**
   * @default {}
   */
  schedules: {
    [k: string]: Activity;
  };
  /**
   * @default []
   */
  exports: Action[];
  /**
   * @default []
   */
  actions: Action[];
  /**
   * @default []
   */
  summary: (Text | Headline | Figure | TableBlock | NumberRows | Code | Items | Caveats | StaleList)[];
}
export interface Text {
  /**
   * @default "text"
   */
  kind: "text";
  text: string;
  /**
   * @default null
   */
  label: string | null;
  /**
   * @default "plain"
   */
  tone: "plain" | "muted" | "good" | "bad" | "warn";
}
/**
 * Where a request to an agent stands. `since` is set while it is being waited for.
 */
export interface Activity {
  status: Text;
  /**
   * @default null
   */
  since: string | null;
  /**
   * @default []
   */
  actions: Action[];
}
/**
 * A button. Pressing it sends an `act` request with this name, id and arguments.
 */
export interface Action {
  label: string;
  name: string;
  /**
   * @default null
   */
  id: string | null;
  /**
   * @default {}
   */
  args: {
    [k: string]: string;
  };
  /**
   * @default false
   */
  danger: boolean;
}
/**
 * A single number, large.
 */
export interface Headline {
  /**
   * @default "headline"
   */
  kind: "headline";
  value: string;
  /**
   * @default null
   */
  unit: string | null;
  /**
   * @default null
   */
  note: Text | null;
}
/**
 * A Plotly figure, whose strings are already escaped for Plotly.
 */
export interface Figure {
  /**
   * @default "figure"
   */
  kind: "figure";
  label: string;
  data: {
    [k: string]: unknown;
  }[];
  layout: {
    [k: string]: unknown;
  };
  height: number;
  /**
   * @default {}
   */
  wide: {
    [k: string]: unknown;
  };
}
export interface TableBlock {
  /**
   * @default "table"
   */
  kind: "table";
  label: string;
  columns: Column[];
  rows: (string | Cell)[][];
}
export interface Column {
  name: string;
  /**
   * @default false
   */
  numeric: boolean;
}
/**
 * A cell that sorts by `value`, or has a tone.
 */
export interface Cell {
  text: string;
  /**
   * @default null
   */
  value: number | null;
  /**
   * @default "plain"
   */
  tone: "plain" | "muted" | "good" | "bad" | "warn";
}
/**
 * If there are fewer `rows` than `total`, the section `numbers` has them all.
 */
export interface NumberRows {
  /**
   * @default "numbers"
   */
  kind: "numbers";
  rows: NumberRow[];
  total: number;
}
/**
 * A named number. Without `blocks`, the panel asks for them when the row is opened.
 */
export interface NumberRow {
  name: string;
  value: string;
  notes: Text[];
  sparkline: number[];
  opens: boolean;
  /**
   * @default null
   */
  blocks: (Text | Headline | Figure | TableBlock | NumberRows | Code | Items | Caveats)[] | null;
}
export interface Code {
  /**
   * @default "code"
   */
  kind: "code";
  label: string;
  text: string;
  /**
   * @default false
   */
  diff: boolean;
}
export interface Items {
  /**
   * @default "items"
   */
  kind: "items";
  label: string;
  items: Text[];
}
export interface Caveats {
  /**
   * @default "caveats"
   */
  kind: "caveats";
  items: Caveat[];
}
export interface Caveat {
  text: string;
  /**
   * @default false
   */
  check: boolean;
}
/**
 * Cards go stale by the clock, so whoever draws this counts those whose time has passed.
 */
export interface StaleList {
  /**
   * @default "stale"
   */
  kind: "stale";
  times: string[];
  items: Text[];
}
/**
 * One card. If it could not be read, it has only an id, a title and `error`.
 */
export interface CardView {
  id: string;
  title: string;
  /**
   * @default null
   */
  created_at: string | null;
  /**
   * @default null
   */
  question: string | null;
  /**
   * @default null
   */
  latest: RunView | null;
  /**
   * @default 0
   */
  run_count: number;
  /**
   * @default null
   */
  stale_at: string | null;
  /**
   * @default false
   */
  rerunnable: boolean;
  /**
   * @default null
   */
  unsettled: string | null;
  /**
   * @default []
   */
  actions: Action[];
  /**
   * @default null
   */
  error: string | null;
}
export interface RunView {
  run_id: string;
  measured_at: string;
  meta: string[];
  /**
   * @default null
   */
  value: string | null;
  claim: string;
  /**
   * @default null
   */
  note: string | null;
  /**
   * @default null
   */
  failure: Text | null;
  blocks: (Text | Headline | Figure | TableBlock | NumberRows | Code | Items | Caveats)[];
  sections: Section[];
  footer: Text[];
  /**
   * @default []
   */
  actions: Action[];
}
/**
 * A collapsed part of a card. Without `blocks`, the panel asks for them when it is opened.
 */
export interface Section {
  key: string;
  label: string;
  /**
   * @default null
   */
  blocks: (Text | Headline | Figure | TableBlock | NumberRows | Code | Items | Caveats)[] | null;
  /**
   * @default false
   */
  open: boolean;
}
/**
 * What happened after revision `since`. With `reload`, `cards` is the first page anew.
 */
export interface Changes {
  since: number;
  revision: number;
  query: Query;
  header: Header;
  cards: CardView[];
  removed: string[];
  /**
   * @default false
   */
  reload: boolean;
  /**
   * @default false
   */
  more: boolean;
}
export interface Blocks {
  blocks: (Text | Headline | Figure | TableBlock | NumberRows | Code | Items | Caveats)[];
}
/**
 * Runs, newest first.
 */
export interface Runs {
  runs: RunView[];
  more: boolean;
}
/**
 * Worst first. `total` counts the rows that were left out too.
 */
export interface BranchComparison {
  branch: string;
  base: string;
  conclusion: Text;
  rows: ChangeRow[];
  total: number;
}
/**
 * One quantity of a branch against its base.
 */
export interface ChangeRow {
  label: string;
  /**
   * @default ""
   */
  base: string;
  value: string;
  /**
   * @default ""
   */
  change: string;
  /**
   * @default ""
   */
  interval: string;
  /**
   * @default null
   */
  bar: ChangeBar | null;
  verdict: Text;
}
/**
 * A change and its interval, as places from 0 to 100. No change is at 50.
 */
export interface ChangeBar {
  low: number;
  at: number;
  high: number;
}
/**
 * What the page does after an action.
 */
export interface Outcome {
  /**
   * @default null
   */
  notice: string | null;
  /**
   * @default null
   */
  undo: Action | null;
  /**
   * @default null
   */
  dialog: Dialog | null;
  /**
   * @default null
   */
  clipboard: string | null;
  /**
   * @default null
   */
  download: Download | null;
}
export interface Dialog {
  title: string;
  /**
   * @default []
   */
  blocks: (Text | Headline | Figure | TableBlock | NumberRows | Code | Items | Caveats)[];
  /**
   * @default []
   */
  inputs: Input[];
  /**
   * @default []
   */
  actions: Action[];
}
/**
 * One argument of a dialog's actions: a choice if it has `choices`, else free text.
 */
export interface Input {
  name: string;
  label: string;
  /**
   * @default ""
   */
  value: string;
  /**
   * @default []
   */
  choices: Choice[];
  /**
   * @default true
   */
  required: boolean;
}
export interface Choice {
  value: string;
  label: string;
}
export interface Download {
  name: string;
  media_type: string;
  text: string;
}
