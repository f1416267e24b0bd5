/** opencode keeps its conversations in SQLite. Reading that directly saves starting opencode once for each. */
import { Database } from "bun:sqlite";
import { closeSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { lstatIfPresent } from "../../../git/disk";
import { isWithin } from "../../../git/paths";
import { messageOf, UserError } from "../../errors";
import type { FoundLog, Surroundings } from "../../transfer/import/importer";
import { Source, scratchFile, tooLarge } from "../../transfer/import/source";

/** What `opencode export` prints. */
const EXPORT = `
  select json_object(
    'info', json_object('id', id, 'title', title, 'directory', directory, 'revert', json(revert),
      'time', json_object('created', time_created)),
    'messages', json((select json_group_array(json_object(
      'info', json_set(message.data, '$.id', message.id),
      'parts', json((select json_group_array(json_set(part.data, '$.id', part.id)) from part
        where message_id = message.id))
    )) from message where session_id = session.id))
  ) as document from session where id = ?`;
const SESSIONS = "select id, directory, time_updated as modifiedAt from session where parent_id is null";

function query<Row>(file: string, sql: string, ...values: string[]): Row[] {
  try {
    using database = new Database(file, { readonly: true });
    return database.query<Row, string[]>(sql).all(...values);
  } catch (error) {
    throw new UserError(
      "invalid_input",
      `${file} cannot be read: ${messageOf(error)}.`,
      "Save a conversation with `opencode export`, and import that file.",
    );
  }
}

const nameOf = (id: string) => `opencode:${id}`;

function open(file: string, id: string, limit: number): Source {
  const name = nameOf(id);
  const content = Buffer.from(query<{ document: string }>(file, EXPORT, id)[0]?.document ?? "");
  if (content.length > limit) throw tooLarge(name, limit);
  const fd = scratchFile();
  try {
    writeFileSync(fd, content);
  } catch (error) {
    closeSync(fd);
    throw error;
  }
  return new Source(name, fd, content.length);
}

export function findConversations({ root, env, limit }: Omit<Surroundings, "open">): FoundLog[] {
  const file = `${env.XDG_DATA_HOME || `${env.HOME || homedir()}/.local/share`}/opencode/opencode.db`;
  if (!lstatIfPresent(file)) return [];
  try {
    return query<{ id: string; directory: string; modifiedAt: number }>(file, SESSIONS)
      .filter(({ directory }) => isWithin(directory, root))
      .map(({ id, modifiedAt }) => ({ name: nameOf(id), modifiedAt, open: () => open(file, id, limit) }));
  } catch (error) {
    // It counts as one log that fails, so that the other agents' still come in.
    const fail = () => {
      throw error;
    };
    return [{ name: file, modifiedAt: 0, open: fail }];
  }
}
