/** The loop that joins the terminal, the state, the rows and the drawing. The browser and the pickers both run it. */
import picocolors from "picocolors";
import { preview } from "../../core/base/text";
import type { Host, Workspace } from "../../core/store/workspace";
import type { Theme } from "../render/markdown";
import { cannotBeRead } from "../render/sessions";
import { screenText } from "../render/wrap";
import { answerWith, type Dialog } from "./dialog";
import { drawFrame, type Layout, layoutOf, topFor } from "./draw";
import { dialogBody } from "./draw-dialog";
import { edited, type Key } from "./keys";
import { RowList, type Scope } from "./listing";
import { Preview } from "./preview";
import { type Row, reveal } from "./rows";
import { cursorIn, INITIAL_STATE, type RowFilter, type State, select, update } from "./state";
import { Terminal } from "./terminal";

/** How long typing has to pause before the search runs, and how often the history is checked for news. */
const TYPING_MS = 120;
const REFRESH_MS = 1000;
/** How often work in the background is checked for its end. */
const WORKING_MS = 50;

/** Ctrl-C, which ends the screen from any depth. */
export class Interrupted extends Error {}

export interface Purpose extends Scope {
  title: string;
  /** Only in a picker: what Enter does, and the one filter that it keeps. */
  verb?: string;
  filter?: RowFilter;
}

export class Screen implements Disposable {
  readonly terminal = new Terminal();
  readonly theme: Theme;
  private readonly host: Host;
  private readonly listing: RowList;
  private state: State;
  private top = 0;
  private message: string | undefined;
  private kept: { row: Row; view: string; preview: Preview } | undefined;

  constructor(
    workspace: Workspace,
    private readonly purpose: Purpose,
  ) {
    this.host = workspace.host;
    this.theme = picocolors.createColors(!this.host.env.NO_COLOR);
    this.listing = new RowList(workspace, purpose);
    this.state = { ...INITIAL_STATE, filter: purpose.filter ?? "all" };
    const { nodes, unreadable } = this.listing.forest;
    const { journal } = nodes.get(purpose.session ?? "") ?? {};
    // A running turn can be read, but not picked.
    const running = purpose.verb ? undefined : journal?.state.running?.number;
    if (journal) this.goTo(journal.id, purpose.filter === "sessions" ? 0 : (running ?? journal.state.last));
    if (unreadable.length > 0) this.message = this.theme.yellow(cannotBeRead(unreadable));
    this.terminal.open();
  }

  get current(): string | undefined {
    return this.listing.forest.current;
  }

  /** Runs until a row is chosen, or the user leaves. */
  async choose(): Promise<Row | undefined> {
    const { listing } = this;
    await listing.refresh();
    for (;;) {
      const isTyping = this.state.query !== "" && this.state.query !== listing.query;
      if (!isTyping && listing.indexed === undefined) await this.catchUp();
      // While the index is being built, only look for a key between its parts.
      const idleMs = listing.indexed === undefined ? REFRESH_MS : 1;
      const key = await this.nextKey(isTyping ? TYPING_MS : idleMs);
      // Ctrl-T has the preview read again, and a running turn's calls are gone from where it looks once the turn has ended.
      if (key.name === "idle" || key.name === "ctrl-t") await listing.refresh();
      else if (key.name !== "repaint") this.message = undefined;
      if (edited("", key) === undefined) await this.catchUp();
      const before = this.state;
      const { height, paneWidth } = layoutOf(this.terminal.size);
      const scrollTo = (wanted: number) => this.previewOf(paneWidth)?.scrollTo(wanted, height) ?? 0;
      const { state, effect } = update(before, key, {
        rows: listing.rows,
        height,
        scrollTo,
        canFilter: !this.purpose.verb,
      });
      this.state = state;
      if (effect) return effect === "choose" ? this.row : undefined;
      const found = before.query && !state.query && this.row;
      if (found) this.goTo(found.journal.id, found.number);
      else if (listing.more && cursorIn(listing.rows, state) + height > listing.rows.length) listing.extend();
    }
  }

  /** Undefined if the dialog was dismissed. */
  async ask(question: Dialog): Promise<string | undefined> {
    for (let dialog = question; ; ) {
      const key = await this.nextKey(REFRESH_MS, dialog);
      const { paneWidth, height } = layoutOf(this.terminal.size);
      const body = dialogBody(dialog, paneWidth, height);
      const step = answerWith(dialog, key, { height: body.height, length: body.lines.length });
      if ("answer" in step) return step.answer;
      dialog = step.dialog;
    }
  }

  /** Shows the dialog until the work is done. If it is dismissed first, the work is aborted and there is no result. */
  async during<T>(dialog: Dialog, work: (signal: AbortSignal) => Promise<T>): Promise<T | undefined> {
    const stopping = new AbortController();
    const result = work(stopping.signal);
    let isDone = false;
    void Promise.allSettled([result]).then(() => {
      isDone = true;
    });
    try {
      while (!isDone) if ((await this.nextKey(WORKING_MS, dialog)).name === "escape") return undefined;
      return await result;
    } finally {
      stopping.abort();
    }
  }

  /** Shown until the next key. */
  tell(done: string): void {
    this.message = this.theme.green(`✓ ${screenText(preview(done, 500))}`);
  }

  async showNew(session: string): Promise<void> {
    await this.listing.refresh();
    this.goTo(session);
  }

  [Symbol.dispose](): void {
    this.terminal.close();
  }

  private get row(): Row | undefined {
    return this.listing.rows[cursorIn(this.listing.rows, this.state)];
  }

  /** Selects a row in the whole list, leaving any search. */
  private goTo(session: string, turn = 0): void {
    this.state = reveal(this.listing.forest, { ...this.state, query: "", focus: "list" }, session, turn);
  }

  private async catchUp(): Promise<void> {
    const { listing, row, state } = this;
    const isNewQuery = state.query !== "" && state.query !== listing.query;
    await listing.follow(state);
    if (isNewQuery) this.state = select(state, listing.rows[0]?.key);
    // A turn that a filter has hidden leaves the selection to its session.
    else if (row && row.key === state.selected && this.row?.key !== row.key) this.state = select(state, row.journal.id);
  }

  private get status(): string | undefined {
    const { problem, indexed } = this.listing;
    if (problem) return this.theme.red(screenText(preview(problem, 500)));
    return indexed === undefined ? this.message : this.theme.yellow(`Indexing the history: ${indexed}%`);
  }

  private async nextKey(milliseconds: number, dialog?: Dialog): Promise<Key> {
    if (!this.terminal.isBehind) this.draw(layoutOf(this.terminal.size), dialog);
    const key = await this.terminal.next(milliseconds);
    if (key.name === "ctrl-c") throw new Interrupted();
    return key;
  }

  private previewOf(width: number): Preview | undefined {
    const { row, theme, listing } = this;
    if (!row) return undefined;
    const { tab, isFull, calls } = this.state;
    const live = listing.liveOf(row.journal);
    const view = JSON.stringify([tab, isFull, calls, width, live.presence, listing.progress.get(row.journal.id)]);
    if (this.kept?.row !== row || this.kept.view !== view)
      this.kept = { row, view, preview: new Preview(row, tab, { width, theme, isFull, calls }, live) };
    return this.kept.preview;
  }

  private draw(layout: Layout, dialog?: Dialog): void {
    const { state, theme, status: message, current } = this;
    const { rows, more, indexed, presences, forkStates } = this.listing;
    const cursor = cursorIn(rows, state);
    this.top = topFor(this.top, cursor, rows.length, layout.height);
    const shown = {
      rows,
      more: more || indexed !== undefined,
      presences,
      forkStates,
      cursor,
      top: this.top,
      preview: this.previewOf(layout.paneWidth),
      dialog,
      message,
    };
    this.terminal.draw(drawFrame({ ...this.purpose, ...shown, state, theme, current, now: this.host.now() }, layout));
  }
}
