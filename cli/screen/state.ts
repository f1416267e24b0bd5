/** What the user has chosen on the screen, and how each key changes it. Nothing here reads, writes or draws. */
import { edited, type Key } from "./keys";

export const ROW_FILTERS = ["all", "live", "labelled", "sessions"] as const;
export type RowFilter = (typeof ROW_FILTERS)[number];

/** How a conversation's tool calls are drawn: each one, a count for each run of them, or not at all. */
const CALL_VIEWS = ["shown", "counted", "hidden"] as const;
export type CallView = (typeof CALL_VIEWS)[number];

export function nextCallView(view: CallView): CallView {
  return CALL_VIEWS[CALL_VIEWS.indexOf(view) + 1] ?? "shown";
}

export interface State {
  /** A row's key, which outlasts a change to the list. Without such a row, the first is selected. */
  selected?: string;
  query: string;
  filter: RowFilter;
  /** The rows that the user has opened or folded. */
  opened: ReadonlyMap<string, boolean>;
  focus: "list" | "preview";
  tab: "conversation" | "diff";
  /** Thinking and tool calls are shown whole. */
  isFull: boolean;
  calls: CallView;
  /** The preview's first line. */
  scroll: number;
}

export interface SelectableRow {
  key: string;
  /** The key of the row that folds this one away. */
  parent?: string;
  /** Undefined if there is nothing to fold. */
  isOpen?: boolean;
}

/** What the keys act on. */
export interface KeyContext {
  rows: readonly SelectableRow[];
  height: number;
  canFilter: boolean;
  /** The nearest line to `wanted` at which the preview can begin. */
  scrollTo(wanted: number): number;
}

export interface Step {
  state: State;
  effect?: "choose" | "quit";
}

export const INITIAL_STATE: State = {
  query: "",
  filter: "all",
  opened: new Map(),
  focus: "list",
  tab: "conversation",
  isFull: false,
  calls: "shown",
  scroll: 0,
};

export function cursorIn(rows: readonly SelectableRow[], { selected }: State): number {
  return Math.max(
    0,
    rows.findIndex(({ key }) => key === selected),
  );
}

/** How many lines a key moves by, if it is one that moves. */
export function distanceOf({ name }: Key, height: number): number | undefined {
  const page = Math.max(1, height - 1);
  const distances = { up: -1, down: 1, "ctrl-p": -1, "ctrl-n": 1, pageup: -page, pagedown: page };
  return new Map(Object.entries({ ...distances, home: -Infinity, end: Infinity })).get(name);
}

export function select(state: State, key: string | undefined): State {
  return key === undefined || key === state.selected ? state : { ...state, selected: key, scroll: 0 };
}

function inList(state: State, key: Key, { rows, height }: KeyContext): State {
  const cursor = cursorIn(rows, state);
  const row = rows[cursor];
  if (!row) return state;
  const setOpen = (isOpen: boolean) => ({ ...state, opened: new Map(state.opened).set(row.key, isOpen) });
  if (key.name === "left") return row.isOpen ? setOpen(false) : select(state, row.parent);
  if (key.name === "right") return row.isOpen === false ? setOpen(true) : { ...state, focus: "preview" };
  const distance = distanceOf(key, height);
  if (distance === undefined) return state;
  return select(state, rows[Math.max(0, Math.min(rows.length - 1, cursor + distance))]?.key);
}

function inPreview(state: State, key: Key, { height, scrollTo }: KeyContext): State {
  if (key.name === "right") return state.tab === "diff" ? state : { ...state, tab: "diff", scroll: 0 };
  if (key.name === "left")
    return state.tab === "diff" ? { ...state, tab: "conversation", scroll: 0 } : { ...state, focus: "list" };
  const distance = distanceOf(key, height);
  return distance === undefined ? state : { ...state, scroll: scrollTo(state.scroll + distance) };
}

function withQuery(state: State, typed: string): State {
  // A slash is how many programs begin a search, and what follows it is found without it.
  const query = typed.replace(/^[/\s]+/, "");
  return query === state.query ? state : { ...state, query, focus: "list" };
}

export function update(state: State, key: Key, around: KeyContext): Step {
  const typed = edited(state.query, key);
  if (typed !== undefined) return { state: withQuery(state, typed) };
  switch (key.name) {
    case "enter":
      return around.rows.length > 0 ? { state, effect: "choose" } : { state };
    case "escape":
      if (state.focus === "preview") return { state: { ...state, focus: "list" } };
      return state.query ? { state: withQuery(state, "") } : { state, effect: "quit" };
    case "tab":
    case "shift-tab":
      return { state: { ...state, focus: state.focus === "list" && around.rows.length > 0 ? "preview" : "list" } };
    case "ctrl-d":
      return { state: { ...state, tab: state.tab === "diff" ? "conversation" : "diff", scroll: 0 } };
    case "ctrl-o":
      return { state: { ...state, isFull: !state.isFull, scroll: 0 } };
    case "ctrl-t":
      return { state: { ...state, calls: nextCallView(state.calls), scroll: 0 } };
    case "ctrl-f": {
      const filter = ROW_FILTERS[ROW_FILTERS.indexOf(state.filter) + 1] ?? "all";
      return { state: around.canFilter ? { ...state, filter } : state };
    }
    default:
      return { state: (state.focus === "list" ? inList : inPreview)(state, key, around) };
  }
}
