/** A session made ready to leave: redacted, trimmed, and read one turn at a time. Every format is written from it. */

import type { ObjectStore } from "../../../git/objects/store";
import { unlessDamaged } from "../../base/errors";
import { withShallowInput } from "../../model/conversation";
import { type DocumentItem, SESSION_FORMAT, type SessionDocument } from "../../model/session-document";
import { liveTurns, type TurnRecord, titleOf } from "../../model/state";
import type { Item } from "../../model/transcript";
import type { Mask } from "../../secrets/mask";
import { redactText, redactValue } from "../../secrets/redact";
import { atTheGate } from "../../secrets/rule-set";
import type { Journal } from "../../store/journal";
import { sessionHome } from "../../store/local";
import { readTranscript } from "../../store/turn-commit";
import type { Workspace } from "../../store/workspace";
import { redactedChanges } from "./changes";
import { compatHeader, compatTurn } from "./compat";
import { type Caps, cutTurn } from "./cut";
import { Sanitizer } from "./sanitize";
import { type Omissions, trimHeader, trimTurn } from "./trim";
import type { ExportedChange, ExportedTurn } from "./turn";
import { Withholding } from "./withheld";

export type Header = Omit<SessionDocument, "turns" | "truncated">;

export interface ExportOptions {
  /** Oldest first. By default, the live turns. */
  turns?: readonly TurnRecord[];
  omit?: Omissions;
  sanitize?: boolean;
  caps?: Caps;
  /** Take a terminal's colour codes out, for a format that people read. */
  plain?: boolean;
  /** Write only what the other tool that shares the format reads. What it has no place for does not count as cut. */
  compat?: boolean;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: escape sequences are what it looks for
const TERMINAL_CODES = /\x1b\[[0-?]*[ -/]*[@-~]/g;

export class SessionExport {
  readonly header: Header;
  /** Whether anything was cut or left out. Final once the turns have been read. */
  truncated = false;
  /** The turns whose files could not be read, and which therefore have no diff. */
  readonly unreadable: number[] = [];
  private readonly objects: ObjectStore;
  private readonly mask: Mask;
  private readonly withholding: Withholding;
  private readonly sanitizer: Sanitizer | undefined;

  constructor(
    { host, repository }: Workspace,
    private readonly journal: Journal,
    private readonly options: ExportOptions,
  ) {
    const { state } = journal;
    this.objects = repository.objects;
    // A secret keeps the number that it has in the conversation. New numbers are not saved.
    this.mask = atTheGate(journal.secrets.mask);
    this.withholding = new Withholding(repository);
    this.sanitizer = options.sanitize ? new Sanitizer() : undefined;
    const whole: Header = {
      format: SESSION_FORMAT,
      sessionId: state.id,
      title: titleOf(state),
      directory: state.origin?.directory ?? sessionHome.read(repository, state.id)?.directory ?? repository.root,
      exportedAt: host.now(),
      createdAt: state.createdAt,
      tags: state.tags,
    };
    const header = this.redact(trimHeader(whole, options.omit ?? {}));
    const shown = this.sanitizer?.header(header) ?? header;
    this.header = options.compat ? compatHeader(shown) : shown;
  }

  /** Oldest first. */
  *turns(): Generator<ExportedTurn> {
    const { omit = {}, caps, turns, compat } = this.options;
    for (const record of turns ?? [...liveTurns(this.journal)].reverse()) {
      const trimmed = trimTurn(this.read(record), omit);
      // Cutting comes last: a secret cut in half would no longer be recognised.
      const turn = this.sanitizer?.turn(trimmed) ?? (caps ? cutTurn(trimmed, caps) : trimmed);
      const items = [turn, ...(turn.subAgents ?? [])].flatMap((part) => part.items);
      const isCut = turn.truncated || [...items, ...(turn.changes ?? [])].some(({ truncated }) => truncated);
      this.truncated ||= isCut;
      yield compat ? compatTurn(turn) : { ...turn, undone: record.undone || undefined, truncated: isCut || undefined };
    }
  }

  private redact<T>(value: T): T {
    return redactValue(value, this.mask) as T;
  }

  private read(record: TurnRecord): ExportedTurn {
    const { turnId, number, kind, label, part, rewound, at, endedAt, outcome, agent, model, usage } = record;
    const { items, subAgents, error, paths } = readTranscript(this.objects, record);
    const owners = new Map(paths.map(({ path, owner }) => [path, owner]));
    const { compat } = this.options;
    const changes = compat ? [] : this.changesOf(record);
    const turn = this.redact({
      turnId,
      number,
      kind: kind === "turn" ? undefined : kind,
      label,
      part,
      rewound,
      at,
      endedAt,
      outcome,
      error,
      agent,
      model,
      usage,
      commit: record.spans[0].commit,
      branch: record.project.branch,
      items: this.itemsOf(items),
      subAgents: compat ? undefined : subAgents?.map((log) => ({ ...log, items: this.itemsOf(log.items) })),
    });
    return {
      ...turn,
      changes: changes?.map((change) => ({
        ...change,
        path: redactText(change.path, this.mask),
        renamedFrom: change.renamedFrom && redactText(change.renamedFrom, this.mask),
        renamedTo: change.renamedTo && redactText(change.renamedTo, this.mask),
        owner: owners.get(change.path),
      })),
      truncated: changes === undefined,
    };
  }

  private itemsOf(items: readonly Item[]): DocumentItem[] {
    return items.map((item) => this.itemOf(withShallowInput(item)));
  }

  /** Fields are named one by one, so that what a later version stores does not leave unseen. */
  private itemOf({ itemId, kind, text, status, tool, source, subAgent, attachments, truncated }: Item): DocumentItem {
    // Before redaction, since a colour code inside a secret would hide it.
    const shown = this.options.plain ? text.replace(TERMINAL_CODES, "") : text;
    // A stored name holds the file's first name, which `edit` may have changed since.
    const files = attachments?.map(({ name, mime, bytes }) => ({ name, mime, bytes }));
    return { itemId, kind, text: shown, status, tool, source, subAgent, attachments: files, truncated };
  }

  /** A damaged snapshot costs the turn its diff, not the user their conversation. */
  private changesOf(record: TurnRecord): ExportedChange[] | undefined {
    const changes = unlessDamaged(() => redactedChanges(this.objects, record, this.mask, this.withholding));
    if (!changes) this.unreadable.push(record.number);
    return changes;
  }
}
