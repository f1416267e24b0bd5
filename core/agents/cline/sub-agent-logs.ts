/** Sub-agents' logs lie beside the main one. A teammate has one for each task, named `TEAMMATE__TASK.messages.json`. */

import { listIfPresent } from "../../../git/base/disk";
import { basename, dirname } from "../../../git/platform/paths";
import type { SubAgentReader } from "../../model/sub-agents";
import { countOf, fieldsOf } from "../shared/fields";
import { readRows } from "../shared/reader/conversation";
import { distinctRows } from "../shared/reader/open-row";
import type { Reader } from "../shared/reader/reader";
import { type Finder, readerOfFiles } from "../shared/sub-agent-logs";
import { LOG_ENDING, readDocument } from "./files";
import { type Block, type Row, rowsIn, textOf } from "./rows";

const byTime = (a: Row | undefined, b: Row | undefined) => countOf(a?.ts) - countOf(b?.ts);

interface OtherLog {
  id: string;
  rows: Row[];
}

/** `ux_verifier` gives its sub-agent its own input, as JSON. */
function givesTask({ name, input }: Block, task: string): boolean {
  return name === "spawn_agent" ? fieldsOf(input).task === task : name === "ux_verifier" && task.startsWith("{");
}

/**
 * By the id of the call that started each. No call names its sub-agent, so a log goes to the newest call before it that
 * gave its task and has no log yet. `others` is oldest first.
 */
function spawnedBy(rows: readonly Row[], others: readonly OtherLog[]): Map<string | undefined, OtherLog> {
  const newestFirst = rows.toSorted((a, b) => byTime(b, a));
  const calls = newestFirst.flatMap((row) => row.content.filter(({ input }) => input).map((block) => ({ row, block })));
  const spawned = new Map<string | undefined, OtherLog>();
  for (const other of others) {
    const [first] = other.rows;
    const found =
      first &&
      calls.find(
        ({ row, block }) => byTime(row, first) <= 0 && !spawned.has(block.id) && givesTask(block, textOf(first)),
      );
    if (found) spawned.set(found.block.id, other);
  }
  return spawned;
}

function finderFor(reader: Reader<Row>, log: string): Finder {
  const others = listIfPresent(dirname(log))
    .filter((name) => name.endsWith(LOG_ENDING) && name !== basename(log))
    .map((name) => ({ id: basename(name, LOG_ENDING), rows: rowsIn(readDocument(`${dirname(log)}/${name}`).messages) }))
    .sort((a, b) => byTime(a.rows[0], b.rows[0]));
  const spawned = spawnedBy([...rowsIn(readDocument(log).messages), ...others.flatMap(({ rows }) => rows)], others);
  return ({ call = "", nativeId, agent }) => {
    const logs = others.filter((other) =>
      nativeId ? other.id.startsWith(`${nativeId}__`) : other === spawned.get(call),
    );
    const rows = logs.flatMap((other) => other.rows);
    const read = () => readRows(reader, distinctRows(reader, rows));
    return logs[0] && { id: nativeId ?? logs[0].id, call, agent, read };
  };
}

export function subAgentReader(reader: Reader<Row>, log: string | undefined): SubAgentReader {
  return readerOfFiles(log, (path) => finderFor(reader, path));
}
