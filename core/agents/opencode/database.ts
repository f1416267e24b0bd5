/** opencode keeps its conversations in SQLite. Reading that directly saves starting opencode once for each. */

import { Database } from "bun:sqlite";
import { closeSync, writeFileSync } from "node:fs";
import { lstatIfPresent } from "../../../git/base/disk";
import { type Environment, homeFolder } from "../../../git/base/environment";
import { liesIn, resolve } from "../../../git/platform/paths";
import { messageOf, UserError } from "../../base/errors";
import type { FoundLog, LogSearch } from "../shared/logs/importer";
import { tooLarge } from "../shared/logs/refusals";
import { Source, scratchFile } from "../shared/logs/source";
import type { Variant } from "./variant";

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
const DIRECTORY = "select directory from session where id = ?";
const SESSIONS = "select id, directory, time_updated as modifiedAt from session where parent_id is null";

interface Store {
  /** The name of the agent whose database it is. */
  agent: string;
  file: string;
}

function storeOf({ name, prefix }: Variant, env: Environment): Store {
  const folder = `${env.XDG_DATA_HOME || `${homeFolder(env)}/.local/share`}/${name}`;
  return { agent: name, file: resolve(folder, env[`${prefix}_DB`] || `${name}.db`) };
}

function* query<Row>({ agent, file }: Store, sql: string, ...values: string[]): Generator<Row> {
  try {
    using database = new Database(file, { readonly: true });
    using statement = database.prepare<Row, string[]>(sql);
    yield* statement.iterate(...values);
  } catch (error) {
    throw new UserError(
      "invalid_input",
      `${file} cannot be read: ${messageOf(error)}.`,
      `Save a conversation with \`${agent} export\`, and import that file.`,
    );
  }
}

const nameOf = ({ agent }: Store, id: string) => `${agent}:${id}`;

function* messagesOf(store: Store, id: string): Generator<string> {
  yield '"messages":[';
  let separator = "";
  for (const { json } of query<{ json: string }>(store, MESSAGES, id)) {
    yield separator + json;
    separator = ",";
  }
  yield "]";
}

function* exported(store: Store, id: string): Generator<string> {
  const [info] = query<{ json: string }>(store, INFO, id);
  yield `{"info":${info?.json ?? "null"},`;
  yield* messagesOf(store, id);
  yield ',"children":[';
  for (const [position, child] of query<{ id: string }>(store, CHILDREN, id).toArray().entries()) {
    yield `${position > 0 ? "," : ""}{"id":${JSON.stringify(child.id)},`;
    yield* messagesOf(store, child.id);
    yield "}";
  }
  yield "]}";
}

function open(store: Store, id: string, limit: number): Source {
  const name = nameOf(store, id);
  const fd = scratchFile();
  let size = 0;
  try {
    for (const piece of exported(store, id)) {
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

/** The folder in which a conversation works. Undefined if the database lacks it, or cannot be read. */
export function directoryOf(variant: Variant, env: Environment, id: string): string | undefined {
  try {
    const [session] = query<{ directory: string }>(storeOf(variant, env), DIRECTORY, id);
    return session?.directory;
  } catch {
    return undefined;
  }
}

export function findConversations(variant: Variant, { root, env, limit }: Omit<LogSearch, "open">): FoundLog[] {
  const store = storeOf(variant, env);
  if (!lstatIfPresent(store.file)) return [];
  try {
    return query<{ id: string; directory: string; modifiedAt: number }>(store, SESSIONS)
      .toArray()
      .filter(({ directory }) => liesIn(directory, root))
      .map(({ id, modifiedAt }) => ({ name: nameOf(store, id), modifiedAt, open: () => open(store, id, limit) }));
  } catch (error) {
    // An unreadable database counts as one log that fails to open, so that the other agents' logs are still imported.
    const fail = () => {
      throw error;
    };
    return [{ name: store.file, modifiedAt: 0, open: fail }];
  }
}
