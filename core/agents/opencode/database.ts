/** opencode keeps its conversations in SQLite. Reading that directly saves starting opencode once for each. */

import { Database } from "bun:sqlite";
import { closeSync, writeFileSync } from "node:fs";
import { lstatIfPresent } from "../../../git/base/disk";
import { homeFolder } from "../../../git/base/environment";
import { isWithin } from "../../../git/base/paths";
import { messageOf, UserError } from "../../base/errors";
import type { FoundLog, LogSearch } from "../shared/logs/importer";
import { tooLarge } from "../shared/logs/refusals";
import { Source, scratchFile } from "../shared/logs/source";

/** The pieces of what `opencode export` prints. */
const INFO = `
  select json_object('id', id, 'title', title, 'directory', directory, 'revert', json(revert),
    'time', json_object('created', time_created)) as json
  from session where id = ?`;
const MESSAGES = `
  select json_object(
    'info', json_set(message.data, '$.id', message.id),
    'parts', json((select json_group_array(json_set(part.data, '$.id', part.id)) from part
      where message_id = message.id))
  ) as json from message where session_id = ?`;
/** The sessions of its sub-agents, at any depth. `opencode export` leaves them out. */
const CHILDREN = `
  with recursive family(id) as (
    select id from session where parent_id = ? union select session.id from session join family on parent_id = family.id
  ) select id from family`;
const SESSIONS = "select id, directory, time_updated as modifiedAt from session where parent_id is null";

function* query<Row>(file: string, sql: string, ...values: string[]): Generator<Row> {
  try {
    using database = new Database(file, { readonly: true });
    using statement = database.prepare<Row, string[]>(sql);
    yield* statement.iterate(...values);
  } catch (error) {
    throw new UserError(
      "invalid_input",
      `${file} cannot be read: ${messageOf(error)}.`,
      "Save a conversation with `opencode export`, and import that file.",
    );
  }
}

const nameOf = (id: string) => `opencode:${id}`;

function* messagesOf(file: string, id: string): Generator<string> {
  yield '"messages":[';
  let separator = "";
  for (const { json } of query<{ json: string }>(file, MESSAGES, id)) {
    yield separator + json;
    separator = ",";
  }
  yield "]";
}

function* exported(file: string, id: string): Generator<string> {
  const [info] = query<{ json: string }>(file, INFO, id);
  yield `{"info":${info?.json ?? "null"},`;
  yield* messagesOf(file, id);
  yield ',"children":[';
  for (const [position, child] of query<{ id: string }>(file, CHILDREN, id).toArray().entries()) {
    yield `${position > 0 ? "," : ""}{"id":${JSON.stringify(child.id)},`;
    yield* messagesOf(file, child.id);
    yield "}";
  }
  yield "]}";
}

function open(file: string, id: string, limit: number): Source {
  const name = nameOf(id);
  const fd = scratchFile();
  let size = 0;
  try {
    for (const piece of exported(file, id)) {
      size += Buffer.byteLength(piece);
      if (size > limit) throw tooLarge(name, limit);
      writeFileSync(fd, piece);
    }
  } catch (error) {
    closeSync(fd);
    throw error;
  }
  return new Source(name, fd, size);
}

export function findConversations({ root, env, limit }: Omit<LogSearch, "open">): FoundLog[] {
  const file = `${env.XDG_DATA_HOME || `${homeFolder(env)}/.local/share`}/opencode/opencode.db`;
  if (!lstatIfPresent(file)) return [];
  try {
    return query<{ id: string; directory: string; modifiedAt: number }>(file, SESSIONS)
      .toArray()
      .filter(({ directory }) => isWithin(directory, root))
      .map(({ id, modifiedAt }) => ({ name: nameOf(id), modifiedAt, open: () => open(file, id, limit) }));
  } catch (error) {
    // An unreadable database counts as one log that fails to open, so that the other agents' logs are still imported.
    const fail = () => {
      throw error;
    };
    return [{ name: file, modifiedAt: 0, open: fail }];
  }
}
