import { damaged, GitError } from "../../git/errors";
import { readCommit } from "../../git/objects/commit";
import type { ObjectStore } from "../../git/objects/store";
import { readTree } from "../../git/objects/tree";
import { parseStored } from "../../git/stored-json";
import { type Event, eventSchema } from "../model/events";

export interface JournalEntry {
  event: Event;
  /** The fingerprint that sealed the state after this event. */
  seal?: string;
}

/** Every event of a journal, oldest first. */
export function readEvents(objects: ObjectStore, tip: string): JournalEntry[] {
  const schema = eventSchema();
  const known = new Set<string>(schema.def.options.flatMap((option) => option.shape.type.def.values));
  const entries: JournalEntry[] = [];
  for (let commit: string | undefined = tip; commit; ) {
    const { tree, parents, message } = readCommit(objects, commit);
    const blob = readTree(objects, tree).get("event.json");
    if (!blob) throw damaged(`The commit ${commit} holds no event.`);
    const [type = ""] = message.split("\n", 1);
    if (!known.has(type))
      throw new GitError("unsupported", `The event in ${commit} is from a later mendcode.`, "Upgrade mendcode.");
    const event = parseStored(schema, objects.read(blob.id, "blob"), `The event in ${commit}`);
    entries.push({ event, seal: /^Mendcode-Fingerprint: (\w+)$/m.exec(message)?.[1] });
    commit = parents[0];
  }
  return entries.reverse();
}
