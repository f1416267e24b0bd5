import { damaged, isDiskFull } from "../../git/base/errors";
import { FORMAT, parseStored, prettyJson } from "../../git/base/stored-json";
import { readCommit } from "../../git/objects/commit";
import { blobEntry, TreeReader } from "../../git/objects/tree";
import type { Repository } from "../../git/repository/repository";
import type { Event } from "../model/events";
import { type Session, SessionState, TurnRecord } from "../model/state";
import { update } from "../model/update";
import { JOURNAL_FILES } from "./commit-format";
import { joinsPrevious, lastEventIn, type Staged, writeJournalCommit } from "./journal-commit";
import { registerProject } from "./projects";
import { SecretNumbers } from "./secret-numbers";
import { asStepTree } from "./steps";
import type { LockedWorkspace } from "./workspace";

export const JOURNALS = "refs/mendcode/journal/";
export const SESSIONS = "refs/mendcode/sessions/";
export const SESSION_ID = /^[0-9a-z][0-9a-z-]{0,63}$/;

/** Turn 12345 is `turns/1/23/45.json`, so that no tree on the way holds more than a hundred entries. */
function recordPath(number: number): string {
  const pair = (value: number) => String(value % 100).padStart(2, "0");
  return `${JOURNAL_FILES.turns}/${Math.floor(number / 10_000)}/${pair(Math.floor(number / 100))}/${pair(number)}.json`;
}

/** A session, read from the newest commit of its journal. Events are staged by `append` and take effect at `commit`. */
export class Journal implements Session {
  /** What the journal's ref holds. */
  stored: string | undefined;
  /** The newest commit that has been written, and its tree. */
  private written: { commit: string; tree: string } | undefined;
  /** The events since then. They are written only when their commit is complete or asked for. */
  private staged: Staged | undefined;
  private current: SessionState | undefined;
  private readonly trees: TreeReader;
  private readonly records = new Map<number, TurnRecord | undefined>();
  /** The records that have been read, by their blobs' ids. Relatives can share these. */
  private parsed: Map<string, TurnRecord> | undefined;
  /** The other way round. */
  private blobs = new WeakMap<TurnRecord, string>();
  private numbers: SecretNumbers | undefined;

  /** Without `tip`, a journal that has no event yet. */
  constructor(
    readonly repository: Repository,
    readonly id: string,
    tip?: string,
  ) {
    this.trees = new TreeReader(repository.objects);
    this.stored = tip;
    if (!tip) return;
    this.written = { commit: tip, tree: readCommit(repository.objects, tip).tree };
    const state = this.read(JOURNAL_FILES.state);
    if (state === undefined) throw damaged(`${JOURNALS}${id} is not a journal.`);
    this.current = parseStored(SessionState, state, `The state of session ${id}`);
  }

  static open(repository: Repository, id: string): Journal | undefined {
    const tip = SESSION_ID.test(id) ? repository.refs.read(JOURNALS + id) : undefined;
    return tip ? new Journal(repository, id, tip) : undefined;
  }

  get state(): SessionState {
    if (!this.current) throw new Error("the journal has no event yet");
    return this.current;
  }

  /** The newest commit, staged or stored. */
  get tip(): string | undefined {
    this.writeStaged();
    return this.written?.commit;
  }

  get secrets(): SecretNumbers {
    this.numbers ??= new SecretNumbers(this.repository, this.id, this.current?.secrets ?? 0);
    return this.numbers;
  }

  turn(number: number): TurnRecord | undefined {
    if (!this.records.has(number)) this.records.set(number, this.readRecord(number));
    return this.records.get(number);
  }

  /**
   * A fork has the same records as its parent for the turns that it inherits. From now on these two journals read each
   * such record once between them, and neither writes one that the other has read. Given itself, a journal only keeps
   * what it reads for later relatives.
   */
  shareRecordsWith(relative: Journal): void {
    relative.parsed ??= new Map();
    this.parsed = relative.parsed;
    this.blobs = relative.blobs;
  }

  /** The whole prompt of the running turn. The session's state holds only a preview. */
  runningPrompt(): string {
    return this.read(JOURNAL_FILES.runningPrompt) ?? "";
  }

  notes(): string {
    return this.read(JOURNAL_FILES.notes) ?? "";
  }

  append(draft: Event): void {
    const event = this.completed(draft);
    const { state: next, turns } = update(this.current && this, event);
    // A session of format 1 goes on in this format, and says so to the versions that cannot read it.
    const state = { ...next, format: FORMAT };
    const staged = this.stageFor(event, state);
    staged.events.push(event);
    staged.state = state;
    for (const turn of turns) {
      const blob = this.blobs.get(turn);
      staged.files.set(recordPath(turn.number), blob ? blobEntry(blob) : prettyJson(turn));
      this.records.set(turn.number, turn);
    }
    if (event.type === "turn_begun") staged.files.set(JOURNAL_FILES.runningPrompt, event.prompt);
    else if (!state.running) staged.files.set(JOURNAL_FILES.runningPrompt, undefined);
    if (event.type === "notes_written") staged.files.set(JOURNAL_FILES.notes, event.text);
    this.current = state;
  }

  /** Takes on the events of `rewritten`, a journal of the same session. They replace the stored ones at `commit`. */
  replaceWith(rewritten: Journal): void {
    rewritten.writeStaged();
    this.written = rewritten.written;
    this.staged = undefined;
    this.current = rewritten.current;
    this.numbers = undefined;
    this.records.clear();
  }

  /** Writes the objects that `commit` would. It needs no lock. */
  writeStaged(): void {
    if (!this.staged) return;
    const { objects } = this.repository;
    const commit = writeJournalCommit(objects, this.written?.commit, this.staged);
    this.written = { commit, tree: readCommit(objects, commit).tree };
    this.staged = undefined;
  }

  /** Moving the journal's ref is the commit point. The session's ref only follows. */
  commit({ lock }: LockedWorkspace): void {
    const { tip: latest, stored, repository } = this;
    const hasNews = latest !== undefined && latest !== stored;
    const { tip } = this.state;
    const shown = repository.refs.read(SESSIONS + this.id);
    if (hasNews) this.numbers?.save();
    try {
      repository.refs.batch(() => {
        if (hasNews) repository.moveRef(lock, JOURNALS + this.id, latest, stored);
        // After a rewrite by git the tip may be gone, and a ref that names no object makes git's own commands fail.
        if (tip && shown !== tip && repository.objects.find(tip))
          repository.moveRef(lock, SESSIONS + this.id, tip, shown);
      });
    } catch (error) {
      // Once the events have taken effect, a report of failure would have the user repeat them.
      if (!hasNews || !isDiskFull(error) || repository.refs.read(JOURNALS + this.id) !== latest) throw error;
    }
    this.stored = latest;
    if (!stored) registerProject(repository);
  }

  /** The session's ref does not show what the journal says, as after a crash between the two. */
  isRefBehind(): boolean {
    return this.repository.refs.read(SESSIONS + this.id) !== this.state.tip;
  }

  private completed(draft: Event): Event {
    const isNumbered = this.numbers && this.numbers.highest > (this.current?.secrets ?? 0);
    const event = isNumbered ? { ...draft, secrets: this.secrets.highest } : draft;
    if (event.type !== "tool_stepped" || event.steps === undefined) return event;
    // The turn may have begun in format 1.
    return { ...event, steps: asStepTree(this.repository.objects, event.steps) };
  }

  /** The commit that an event goes into. */
  private stageFor(event: Event, state: SessionState): Staged {
    const { current, staged, written, repository } = this;
    const previous = staged?.events.at(-1)?.type ?? (written && lastEventIn(repository.objects, written.commit));
    const joins = current !== undefined && previous !== undefined && joinsPrevious(current, previous, event);
    if (!joins) this.writeStaged();
    this.staged ??= { events: [], replacesTip: joins, state, files: new Map() };
    return this.staged;
  }

  /** `append` keeps the records that it stages, so any other is in the tree that has been written. */
  private readRecord(number: number): TurnRecord | undefined {
    const blob = this.written && this.trees.find(this.written.tree, recordPath(number))?.id;
    if (!blob) return undefined;
    const record =
      this.parsed?.get(blob) ??
      parseStored(TurnRecord, this.repository.objects.read(blob, "blob"), `Turn ${number} of session ${this.id}`);
    this.parsed?.set(blob, record);
    if (this.parsed) this.blobs.set(record, blob);
    return record;
  }

  private read(path: string): string | undefined {
    const staged = this.staged?.files.get(path);
    if (typeof staged === "string") return staged;
    if (!staged && this.staged?.files.has(path)) return undefined;
    const entry = staged ?? (this.written && this.trees.find(this.written.tree, path));
    return entry && this.repository.objects.read(entry.id, "blob").toString();
  }
}

/** Each session's refs are two open files until they are synced. */
const SESSIONS_AT_ONCE = 64;

/** Commits many journals, with far fewer waits for the disk than one by one. */
export function commitAll(writer: LockedWorkspace, journals: readonly Journal[]): void {
  for (let at = 0; at < journals.length; at += SESSIONS_AT_ONCE) {
    writer.repository.refs.batch(() => {
      for (const journal of journals.slice(at, at + SESSIONS_AT_ONCE)) journal.commit(writer);
    });
  }
}
