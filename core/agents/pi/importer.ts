import { basename, dirname } from "node:path";
import { isWithin } from "../../../git/base/paths";
import { isFields } from "../../../git/base/schema";
import { type Fields, nonEmptyStringOf } from "../shared/fields";
import type { Importer, SourceTurn, Stretch } from "../shared/logs/importer";
import { inside, logFiles, peek } from "../shared/logs/log-files";
import { invalid, malformed } from "../shared/logs/refusals";
import { type RowRef, stretchesOf } from "../shared/logs/rows";
import type { Source } from "../shared/logs/source";
import { ConversationBuilder } from "./conversation";
import { sessionsFolder } from "./folders";
import { flawOf, OMITTED, PROMPT_MARK, parseRow, type Row } from "./rows";

const ROLES = new Set(["user", "assistant", "toolResult", "bashExecution"]);

/** What is kept of one of pi's entries until its turn is read. */
interface EntryRef extends RowRef {
  id: string;
  parent: EntryRef | undefined;
  isPrompt: boolean;
  isPromptMark: boolean;
}

/** Other agents, such as Factory Droid, log messages as pi does, but their calls as Anthropic's API has them. */
function hasForeignCall(row: Row | undefined): boolean {
  const content = row?.message?.content;
  return Array.isArray(content) && content.some(({ type }) => type === "tool_use" || type === "tool_result");
}

/** A damaged line may have held a call. pi would still send its result, and the model's API would refuse that. */
function withoutStrayResults(rows: readonly Row[]): Row[] {
  const blocks = rows.flatMap(({ message }) => (Array.isArray(message?.content) ? message.content : []));
  const calls = new Set(blocks.flatMap(({ type, id }) => (type === "toolCall" ? [id] : [])));
  const isStray = ({ message }: Row) => message?.role === "toolResult" && !calls.has(message.toolCallId);
  return rows.map((row) => (isStray(row) ? { type: OMITTED, id: row.id } : row));
}

function* read(source: Source, entries: readonly EntryRef[], prompt: EntryRef): Generator<Stretch> {
  for (const stretch of stretchesOf(entries)) {
    const rows = stretch.flatMap((entry) => parseRow({ ...source.reread(entry), id: entry.id }) ?? []);
    const builder = new ConversationBuilder();
    for (const row of withoutStrayResults(rows)) builder.add(row);
    const at = rows.find(({ id }) => id === prompt.id)?.timestamp;
    const endedAt = rows.findLast(({ message }) => message?.role === "assistant")?.timestamp;
    yield { conversation: builder.finish(), at, endedAt };
  }
}

/**
 * A turn starts at its prompt, or at our extension's mark before the prompt. The first turn also takes all entries
 * before it.
 */
function turnsOf(source: Source, branch: readonly EntryRef[]): SourceTurn[] {
  const starts: { from: number; prompt: EntryRef; promptId?: string }[] = [];
  let mark: number | undefined;
  for (const [index, entry] of branch.entries()) {
    if (entry.isPromptMark) mark = index;
    if (!entry.isPrompt) continue;
    starts.push({ from: starts.length === 0 ? 0 : (mark ?? index), prompt: entry, promptId: branch[mark ?? -1]?.id });
    mark = undefined;
  }
  return starts.map(({ from, prompt, promptId }, index) => ({
    key: prompt.id,
    line: prompt.line,
    promptId,
    read: () => read(source, branch.slice(from, starts[index + 1]?.from), prompt),
  }));
}

export const importer: Importer = {
  name: "pi",

  recognises: ({ type, id, cwd, message }) =>
    (type === "session" && id !== undefined && cwd !== undefined) || (type === "message" && isFields(message)),

  /** The conversation is the branch that leads to the last entry. */
  read(source) {
    const entries = new Map<string, EntryRef>();
    let header: Fields = {};
    let last: EntryRef | undefined;
    let title: string | undefined;
    let otherRows = 0;
    let duplicateRows = 0;
    for (const { value, position } of source.rows()) {
      if (value.type === "session") {
        header = value;
        continue;
      }
      const isMessage = value.type === "message";
      // The first format had no ids, and was one chain.
      const row = parseRow(isMessage ? { id: `entry${entries.size}`, ...value } : value);
      if (!row && isMessage) throw malformed(source, position, flawOf({ id: "", ...value }));
      if (hasForeignCall(row))
        throw invalid(
          source.name,
          position.line,
          "this tool call is not in pi's format, so the log is another agent's",
        );
      if (!row || (!isMessage && row.parentId === undefined)) otherRows++;
      else if (entries.has(row.id)) duplicateRows++;
      else {
        const parent = row.parentId === null ? undefined : (entries.get(row.parentId ?? "") ?? last);
        const role = row.message?.role;
        if (role !== undefined && !ROLES.has(role)) otherRows++;
        last = {
          ...position,
          id: row.id,
          parent,
          isPrompt: role === "user",
          isPromptMark: row.customType === PROMPT_MARK,
          canStartStretch: role === "assistant",
        };
        entries.set(row.id, last);
        if (row.type === "session_info") title = nonEmptyStringOf(row.name);
      }
    }
    const branch = new Set<EntryRef>();
    for (let entry = last; entry; entry = entry.parent) branch.add(entry);
    const turns = turnsOf(source, [...branch].reverse());
    return {
      id: nonEmptyStringOf(header.id) ?? turns[0]?.key ?? "",
      title,
      directory: nonEmptyStringOf(header.cwd),
      startedAt: header.timestamp,
      turns,
      abandoned: [...entries.values()].flatMap((entry) => (entry.isPrompt && !branch.has(entry) ? [entry.id] : [])),
      otherRows,
      duplicateRows,
    };
  },

  find({ root, env, limit }) {
    const own = sessionsFolder(root, env);
    const isShared = Boolean(env.PI_CODING_AGENT_SESSION_DIR);
    const folders = isShared ? [own] : inside(dirname(own), (name) => name.startsWith(basename(own).slice(0, -1)));
    const isOurs = (file: string) => {
      const cwd = peek(file, (row) => nonEmptyStringOf(row.cwd));
      return cwd && sessionsFolder(cwd, env) === dirname(file) ? isWithin(cwd, root) : dirname(file) === own;
    };
    return logFiles(
      folders.flatMap((folder) => inside(folder, (name) => name.endsWith(".jsonl"))).filter(isOurs),
      limit,
    );
  },
};
