import { isFields } from "../../../git/base/schema";
import { basename, dirname, isSamePath, liesIn } from "../../../git/platform/paths";
import { type Fields, nonEmptyStringOf } from "../shared/fields";
import type { Importer, SourceLog, Stretch } from "../shared/logs/importer";
import { inside, logFiles, peek } from "../shared/logs/log-files";
import { badField } from "../shared/logs/refusals";
import { stretchesOf } from "../shared/logs/rows";
import type { Source } from "../shared/logs/source";
import { readRows } from "../shared/reader/conversation";
import { isContext } from "./context-rows";
import { FOLDER_NAME_LIMIT, folderName, projectsFolder } from "./folders";
import { LogOutline, type OutlinedTurn } from "./outline";
import { idIfMade, withQueuedMessages } from "./queue";
import { readerOf } from "./reader";
import { flawOf } from "./row-shape";
import { blocksOf, parseRow } from "./rows";
import { subAgentReader } from "./sub-agent-logs";

const MESSAGE_TYPES = new Set<unknown>(["user", "assistant"]);
const LOG_NAME = /^([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.jsonl$/;

function isConversation({ type, attachment, isSidechain }: Fields): boolean {
  const isQueued = isFields(attachment) && attachment.type === "queued_command";
  return !isSidechain && (MESSAGE_TYPES.has(type) || type === "system" || isQueued || isContext(attachment));
}

/** Counts the images and documents that a row links to without holding them. */
function linkedFiles(content: unknown): number {
  return (Array.isArray(content) ? blocksOf(content) : []).reduce((sum, { source, content: inner }) => {
    const isLinked = isFields(source) && (source.type === "url" || source.type === "file");
    return sum + Number(isLinked) + linkedFiles(inner);
  }, 0);
}

function* read(source: Source, turn: OutlinedTurn): Generator<Stretch> {
  for (const refs of stretchesOf(turn.refs)) {
    const rows = refs
      .map((ref) => structuredClone(ref.made) ?? parseRow(source.reread(ref)))
      .filter((row) => row !== undefined);
    const conversation = readRows(readerOf(source.path), rows);
    const opening = rows.findIndex(({ uuid }) => uuid === turn.key);
    // Claude Code logs an echo of each slash command. Those of earlier commands are no part of this turn, and the
    // turn's own is already its prompt.
    const echoes = new Set(rows.slice(0, opening + 1).map(({ uuid }) => uuid));
    conversation.items = conversation.items.filter(({ kind, itemId }) => kind !== "notice" || !echoes.has(itemId));
    if (rows.findLast(({ type }) => type === "assistant")?.message?.stop_reason === "tool_use")
      conversation.outcome ??= "interrupted";
    yield {
      conversation: { ...conversation, readSubAgents: subAgentReader(source.path) },
      at: rows[opening]?.timestamp,
      endedAt: rows.findLast(({ type }) => type === "assistant")?.timestamp,
      lostAttachments: rows.reduce((sum, { message }) => sum + linkedFiles(message?.content), 0),
    };
  }
}

export const importer: Importer = {
  name: "claude",

  // Qwen Code's rows differ only in their message, which has `parts`.
  recognises: ({ type, message, leafUuid }) =>
    (MESSAGE_TYPES.has(type) && isFields(message) && message.parts === undefined) ||
    (type === "summary" && leafUuid !== undefined) ||
    type === "file-history-snapshot",

  read(source) {
    const outline = new LogOutline();
    const summaries: Fields[] = [];
    const facts: { id?: string; directory?: string; ownTitle?: string; title?: string } = {};
    let subAgent: SourceLog["subAgent"];
    let otherRows = 0;
    let duplicateRows = 0;
    for (const { value, position } of withQueuedMessages(source.rows())) {
      const row = isConversation(value) ? parseRow(value) : undefined;
      if (!row?.message && isConversation(value) && MESSAGE_TYPES.has(value.type))
        throw badField(source, position.line, flawOf(value) ?? "message");
      if (!row) {
        otherRows++;
        if (typeof value.uuid === "string") outline.link(value.uuid, value.parentUuid);
        if (value.isSidechain) subAgent ??= { parent: nonEmptyStringOf(value.sessionId) };
        if (value.type === "summary") summaries.push(value);
        if (value.type === "custom-title") facts.ownTitle = nonEmptyStringOf(value.customTitle);
        if (value.type === "ai-title") facts.title = nonEmptyStringOf(value.aiTitle);
      } else if (outline.has(row.uuid)) duplicateRows++;
      else {
        outline.add(row, position);
        // The rows that a resume or fork copies may still name the session that they came from.
        facts.id = row.sessionId ?? facts.id;
        facts.directory ??= nonEmptyStringOf(value.cwd);
      }
    }
    const { live, abandoned } = outline.finish();
    // A log may hold the summaries of other logs. Ours is one whose last row is here.
    const summary = summaries.findLast(({ leafUuid }) => outline.has(nonEmptyStringOf(leafUuid) ?? ""))?.summary;
    return {
      id: LOG_NAME.exec(basename(source.path ?? ""))?.[1] ?? facts.id ?? live[0]?.key ?? "",
      title: facts.ownTitle ?? facts.title ?? nonEmptyStringOf(summary),
      directory: facts.directory,
      turns: live.map((turn) => {
        const { key, promptId, command: prompt, refs } = turn;
        return { key, promptId, prompt, line: refs[0]?.line, read: () => read(source, turn) };
      }),
      abandoned: abandoned.map(({ key }) => key),
      subAgent: live.length === 0 ? subAgent : undefined,
      madeId: idIfMade,
      rowKey: (row) => (isFields(row) ? row.uuid : undefined),
      otherRows,
      duplicateRows,
    };
  },

  /** A folder's name is a lossy form of its directory: `my-app`, `my_app` and `my/app` share one. */
  find({ root, env, limit }) {
    const own = folderName(root);
    const start = own.slice(0, FOLDER_NAME_LIMIT);
    const isOurs = (file: string) => {
      const folder = basename(dirname(file));
      const cwd = peek(file, (row) => nonEmptyStringOf(row.cwd));
      return cwd && isSamePath(folderName(cwd), folder) ? liesIn(cwd, root) : isSamePath(folder, own);
    };
    const folders = inside(projectsFolder({ directory: root, env }), (name) =>
      isSamePath(name.slice(0, start.length), start),
    );
    return logFiles(
      folders.flatMap((folder) => inside(folder, (name) => name.endsWith(".jsonl"))).filter(isOurs),
      limit,
    );
  },
};
