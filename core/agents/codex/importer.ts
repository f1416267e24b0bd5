import { isFields } from "../../../git/base/schema";
import { liesIn } from "../../../git/platform/paths";
import type { Conversation } from "../../model/conversation";
import { countOf, type Fields, fieldsOf, listOf, stringOf } from "../shared/fields";
import type { Importer, LogSearch, SourceTurn, Stretch } from "../shared/logs/importer";
import { inside, logFiles, peek } from "../shared/logs/log-files";
import { badField } from "../shared/logs/refusals";
import { stretchesOf } from "../shared/logs/rows";
import type { Source } from "../shared/logs/source";
import { codexHome, readConfig } from "./config";
import { parseAnyRow, promptFormOf, RowUpgrader } from "./older-rows";
import { type OutlinedTurn, ThreadOutline } from "./outline";
import { readRollout } from "./reader";
import { filesNamed } from "./rollouts";
import { eventOf, type Row, textOf } from "./rows";
import { subAgentReader } from "./sub-agent-logs";

const ROW_TYPES = new Set<unknown>([
  "session_meta",
  "response_item",
  "event_msg",
  "turn_context",
  "compacted",
  "token_usage_record",
]);
const LOCAL_PROVIDERS = ["oss", "ollama", "lmstudio"];

/**
 * The name of a field of the wrong type. `parseRow` would take it for absent, and a message or its tokens would be lost
 * in silence.
 */
function flawOf({ payload }: Row): string | undefined {
  const { type, content, usage = fieldsOf(payload.info).last_token_usage } = payload;
  if (type === "message" && typeof content !== "string" && !Array.isArray(content)) return "content";
  return ["input_tokens", "output_tokens"].find((name) => typeof (fieldsOf(usage)[name] ?? 0) !== "number");
}

/**
 * Reads a thread's file. If its header says that it continues another file, that part of the other file is read first.
 */
class ThreadReader {
  readonly outline = new ThreadOutline();
  readonly notes: string[] = [];
  otherRows = 0;
  private readonly seen = new Set<string | undefined>();

  constructor(private readonly search: LogSearch) {}

  /** Returns the header. Turns that start at the row with the ordinal `end`, or later, count as abandoned. */
  read(source: Source, end = Number.POSITIVE_INFINITY): Fields {
    this.seen.add(source.path);
    let header: Fields | undefined;
    let kept: number | undefined;
    for (const { value, position } of source.rows()) {
      const row = parseAnyRow(value);
      const flaw = ROW_TYPES.has(value.type) && !isFields(value.payload) ? "payload" : row && flawOf(row);
      if (flaw) throw badField(source, position.line, flaw);
      if (row?.type === "session_meta" && !header) {
        header = row.payload;
        this.readBase(source, fieldsOf(header.history_base));
      }
      if (kept === undefined && countOf(value.ordinal) >= end) {
        this.outline.endTask();
        kept = this.outline.live.length;
      }
      if (!row || !ROW_TYPES.has(row.type)) this.otherRows++;
      else if (kept === undefined || this.isOfTurn(row, kept)) this.outline.add(row, source, position);
    }
    this.outline.endTask();
    if (kept !== undefined) this.outline.abandon(kept);
    return header ?? {};
  }

  /**
   * Whether a row past `end` starts or belongs to an abandoned turn. Any other is dropped, or it would join the last of
   * the `kept` turns.
   */
  private isOfTurn(row: Row, kept: number): boolean {
    return this.outline.live.length > kept || eventOf(row) === "task_started" || promptFormOf(row) !== undefined;
  }

  private readBase({ path }: Source, base: Fields): void {
    const id = stringOf(base.thread_id);
    if (!id) return;
    const file = path && filesNamed(path, id).find((name) => name.endsWith(`${id}.jsonl`) && !this.seen.has(name));
    if (file) this.read(this.search.open(file), countOf(base.end_ordinal_exclusive));
    else
      this.notes.push("It continues another file of Codex's that is not beside it, so its earlier turns are missing.");
  }
}

/**
 * Whether a row names a provider that this machine lacks. Codex could not open such a thread, so the row is dropped and
 * a resume uses the user's own provider.
 */
function isForeignProvider({ type, payload }: Row, providers: readonly string[]): boolean {
  const provider =
    type === "session_meta" ? payload.model_provider : fieldsOf(payload.thread_settings).model_provider_id;
  return provider !== undefined && !providers.includes(textOf(provider));
}

function finish(conversation: Conversation, upgrader: RowUpgrader | undefined, isOpen: boolean): Conversation {
  for (const item of conversation.items) {
    const result = upgrader?.results.get(item.itemId);
    if (result) Object.assign(item, { text: result.text, status: result.hasFailed ? "failed" : item.status });
  }
  return isOpen ? { ...conversation, outcome: "interrupted" } : conversation;
}

function* read(turn: OutlinedTurn, turnId: string, providers: readonly string[]): Generator<Stretch> {
  const upgrader = turn.promptForms.has("item") ? undefined : new RowUpgrader(turnId, turn.loggedRoles);
  let opening = turn.turnId ? undefined : { type: "event_msg", payload: { type: "task_started", turn_id: turnId } };
  for (const refs of stretchesOf(turn.refs)) {
    const rows: Row[] = opening ? [opening] : [];
    opening = undefined;
    const stretch: Omit<Stretch, "conversation"> = {};
    for (const ref of refs) {
      const row = parseAnyRow(ref.source.reread(ref));
      if (!row || isForeignProvider(row, providers)) continue;
      rows.push(...(upgrader?.rowsFor(row) ?? [row]));
      const usage = fieldsOf(row.payload.info).last_token_usage;
      if (!turn.hasUsageRecords && !ref.isRecount) rows.push({ type: "token_usage_record", payload: { usage } });
      if (promptFormOf(row)) stretch.at ??= row.timestamp;
      if (row.type !== "response_item") continue;
      stretch.endedAt = row.timestamp;
      const linked = listOf(row.payload.content).filter((block) =>
        /^(?!data:)./.test(textOf(fieldsOf(block).image_url)),
      );
      stretch.lostAttachments = (stretch.lostAttachments ?? 0) + linked.length;
    }
    const conversation = finish(readRollout(rows), upgrader, turn.isOpen);
    yield { ...stretch, conversation: { ...conversation, readSubAgents: subAgentReader(refs[0]?.source.path) } };
  }
}

function isSubAgents(header: Fields): boolean {
  return Boolean(fieldsOf(header.source).subagent);
}

/** The oldest header names no directory, but the context that follows it does. */
function directoryIn(value: Fields): string | undefined {
  const { type, payload = {} } = parseAnyRow(value) ?? {};
  if (type === "session_meta") return isSubAgents(payload) ? "" : stringOf(payload.cwd);
  return /^<environment_context>\s*(?:<cwd>|Current working directory: )([^<\n]+)/.exec(textOf(payload.content))?.[1];
}

export const importer: Importer = {
  name: "codex",

  recognises: (value) =>
    value.payload === undefined
      ? parseAnyRow(value) !== undefined && value.message === undefined
      : ROW_TYPES.has(value.type),

  read(source, search) {
    const reader = new ThreadReader(search);
    const header = reader.read(source);
    const { outline, notes, otherRows } = reader;
    const providers = [...LOCAL_PROVIDERS, ...Object.keys(fieldsOf(readConfig(search.env).config?.model_providers))];
    const keyOf = ({ turnId, ordinal }: OutlinedTurn) => turnId ?? `turn-${ordinal}`;
    const turns = outline.live.map((turn): SourceTurn => {
      const key = keyOf(turn);
      return { key, promptId: key, line: turn.refs[0]?.line, read: () => read(turn, key, providers) };
    });
    const [first] = source.rows();
    return {
      id: stringOf(header.id) ?? JSON.stringify(first?.value),
      directory: stringOf(header.cwd),
      startedAt: header.history_base ? undefined : header.timestamp,
      turns,
      abandoned: outline.abandoned.map(keyOf),
      subAgent: isSubAgents(header) ? { parent: stringOf(header.parent_thread_id) } : undefined,
      otherRows,
      notes,
    };
  },

  find({ root, env, limit }) {
    const rollouts = (folder: string): string[] => [
      ...inside(folder, (name) => name.endsWith(".jsonl")),
      ...inside(folder, (name) => /^\d+$/.test(name)).flatMap(rollouts),
    ];
    const files = ["sessions", "archived_sessions"].flatMap((name) => rollouts(`${codexHome(env)}/${name}`));
    return logFiles(
      files.filter((file) => liesIn(peek(file, directoryIn) ?? "", root)),
      limit,
    );
  },
};
