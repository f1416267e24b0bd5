import { damaged } from "../../git/base/errors";
import { parseStored, prettyJson } from "../../git/base/stored-json";
import { readCommit, writeCommit } from "../../git/objects/commit";
import { blobEntry, editTree, type TreeEntry, TreeReader } from "../../git/objects/tree";
import type { Repository } from "../../git/repository/repository";
import { isDiskFull } from "../base/errors";
import { commitsKeptBy, type Event } from "../model/events";
import { fingerprint } from "../model/fingerprint";
import { type Session, SessionState, TurnRecord } from "../model/state";
import { update } from "../model/update";
import { encodeMessage, JOURNAL_FILES } from "./commit-format";
import { registerProject } from "./projects";
import { SecretNumbers } from "./secret-numbers";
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
  private latest: { commit: string; tree: string; state: SessionState } | undefined;
  private readonly trees: TreeReader;
  private readonly records = new Map<number, TurnRecord | undefined>();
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
    const { tree } = readCommit(repository.objects, tip);
    this.latest = {
      commit: tip,
      tree,
      state: parseStored(SessionState, this.read(tree, JOURNAL_FILES.state) ?? "", `The state of session ${id}`),
    };
  }

  static open(repository: Repository, id: string): Journal | undefined {
    const tip = SESSION_ID.test(id) ? repository.refs.read(JOURNALS + id) : undefined;
    return tip ? new Journal(repository, id, tip) : undefined;
  }

  get state(): SessionState {
    if (!this.latest) throw new Error("the journal has no event yet");
    return this.latest.state;
  }

  /** The newest commit, staged or stored. */
  get tip(): string | undefined {
    return this.latest?.commit;
  }

  get secrets(): SecretNumbers {
    this.numbers ??= new SecretNumbers(this.repository, this.id, this.latest?.state.secrets ?? 0);
    return this.numbers;
  }

  turn(number: number): TurnRecord | undefined {
    if (!this.records.has(number)) {
      const text = this.latest && this.read(this.latest.tree, recordPath(number));
      this.records.set(number, text && parseStored(TurnRecord, text, `Turn ${number} of session ${this.id}`));
    }
    return this.records.get(number);
  }

  /** The whole prompt of the running turn. The session's state holds only a preview. */
  runningPrompt(): string {
    return (this.latest && this.read(this.latest.tree, JOURNAL_FILES.runningPrompt)?.toString()) ?? "";
  }

  notes(): string {
    return (this.latest && this.read(this.latest.tree, JOURNAL_FILES.notes)?.toString()) ?? "";
  }

  append(draft: Event): void {
    const { objects } = this.repository;
    const isNumbered = this.numbers && this.numbers.highest > (this.latest?.state.secrets ?? 0);
    const event = isNumbered ? { ...draft, secrets: this.secrets.highest } : draft;
    const { state, turns } = update(this.latest && this, event);
    const file = (value: unknown) => blobEntry(objects.write("blob", prettyJson(value)));
    const edits: [string, TreeEntry | undefined][] = [
      [JOURNAL_FILES.event, file(event)],
      [JOURNAL_FILES.state, file(state)],
      ...turns.map((turn): [string, TreeEntry] => [recordPath(turn.number), file(turn)]),
    ];
    if (event.type === "turn_begun")
      edits.push([JOURNAL_FILES.runningPrompt, blobEntry(objects.write("blob", event.prompt))]);
    else if (!state.running) edits.push([JOURNAL_FILES.runningPrompt, undefined]);
    if (event.type === "notes_written") edits.push([JOURNAL_FILES.notes, blobEntry(objects.write("blob", event.text))]);
    const tree = editTree(objects, this.latest?.tree, edits);
    const seal = state.running ? undefined : fingerprint(state);
    const message = encodeMessage({ type: "journal", eventType: event.type, position: state.events, seal });
    const parents = this.latest ? [this.latest.commit, ...commitsKeptBy(event)] : [];
    this.latest = { commit: writeCommit(objects, { tree, parents, at: event.at, message }), tree, state };
    for (const turn of turns) this.records.set(turn.number, turn);
  }

  /** Moving the journal's ref is the commit point. The session's ref only follows. */
  commit({ lock }: LockedWorkspace): void {
    const { latest, stored, repository } = this;
    const hasNews = latest !== undefined && latest.commit !== stored;
    const { tip } = this.state;
    const shown = repository.refs.read(SESSIONS + this.id);
    if (hasNews) this.numbers?.save();
    try {
      repository.refs.batch(() => {
        if (hasNews) repository.moveRef(lock, JOURNALS + this.id, latest.commit, stored);
        if (tip && shown !== tip) repository.moveRef(lock, SESSIONS + this.id, tip, shown);
      });
    } catch (error) {
      // Once the events have taken effect, a report of failure would have the user repeat them.
      if (!hasNews || !isDiskFull(error) || repository.refs.read(JOURNALS + this.id) !== latest.commit) throw error;
    }
    this.stored = latest?.commit;
    if (!stored) registerProject(repository);
  }

  /** The session's ref does not show what the journal says, as after a crash between the two. */
  isRefBehind(): boolean {
    return this.repository.refs.read(SESSIONS + this.id) !== this.state.tip;
  }

  private read(tree: string, path: string): Buffer | undefined {
    const entry = this.trees.find(tree, path);
    if (!entry && path === JOURNAL_FILES.state) throw damaged(`${JOURNALS}${this.id} is not a journal.`);
    return entry && this.repository.objects.read(entry.id, "blob");
  }
}
