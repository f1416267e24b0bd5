/** From stored turns to the rows of a rebuilt conversation. The launcher adds its agent's header, ids and links. */
import type { StoredTurn } from "../adapter";
import { distinctRows, OpenRow, parseAll } from "./open-row";
import { filesOf } from "./parts";
import type { Reader } from "./reader";

/** With their files, and without the compaction or reasoning that the turn must not keep. */
export function restoredRows<Row>(reader: Reader<Row>, turn: StoredTurn): Row[] {
  return parseAll(reader, turn.rows).flatMap((row) => {
    const open = new OpenRow(reader, row);
    // A fetched turn may hold rows that we would never store, such as one that changes the agent's permissions.
    if (reader.stored(row) === undefined) open.drop();
    for (const file of open.parts.flatMap(filesOf))
      if ("attach" in file) file.attach(turn.attachment(file.name)?.toString("base64"));
    if (!turn.keepsCompaction) open.removeAll("compaction");
    if (!turn.keepsReasoning) {
      open.removeAll("reasoning");
      open.removeAll("signature");
    }
    return open.remains();
  });
}

/** The models' APIs refuse a result whose call they have not seen. A damaged line may have held that call. */
export function withoutStrayResults<Row>(reader: Reader<Row>, rows: readonly Row[]): Row[] {
  const calls = new Set<string>();
  return rows.flatMap((row) => {
    const open = new OpenRow(reader, row);
    for (const part of open.parts) {
      if (part.kind === "call") calls.add(part.id);
      if (part.kind === "result" && !calls.has(part.id)) open.remove(part);
    }
    return open.remains();
  });
}

/** All that the model is to be sent of these turns, oldest first. */
export function rowsToResume<Row>(reader: Reader<Row>, turns: readonly StoredTurn[]): Row[] {
  const restored = turns.flatMap((turn) => restoredRows(reader, turn));
  return withoutStrayResults(reader, distinctRows(reader, restored));
}
