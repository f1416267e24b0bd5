/** Cline's `/fork`, and its restore of a checkpoint, copy the messages with their ids into a new conversation. */

import { listIfPresent } from "../../../git/base/disk";
import { basename, dirname } from "../../../git/platform/paths";
import { type Ancestry, byPromptId } from "../shared/ancestry";
import { type Fields, fieldsOf, listOf, stringOf } from "../shared/fields";
import { isPlainId } from "../shared/sub-agent-logs";
import { readDocument } from "./files";
import { reader } from "./reader";
import { rowsIn } from "./rows";

function sourcesOf(log: string): string[] {
  const sessions = dirname(dirname(log));
  const own = basename(dirname(log));
  const metadataOf = (id: string): Fields => fieldsOf(readDocument(`${sessions}/${id}/${id}.json`).metadata);
  const sourceOf = (id: string) => stringOf(fieldsOf(metadataOf(id).fork).forkedFromSessionId);
  const firstCheckpointOf = (id: string) => listOf(fieldsOf(metadataOf(id).checkpoint).history)[0];

  // The source may be a fork that never had a turn, so its own sources count too.
  const sources = new Set<string>();
  for (let id = sourceOf(own); isPlainId(id) && !sources.has(id); id = sourceOf(id)) sources.add(id);
  const checkpoint = firstCheckpointOf(own);
  if (sources.size > 0 || !checkpoint) return [...sources];
  // A restore does not name its source, but has that one's checkpoints. An id starts with its time.
  const earlier = listIfPresent(sessions).filter((id) => isPlainId(id) && id < own);
  return earlier
    .filter((id) => Bun.deepEquals(firstCheckpointOf(id), checkpoint))
    .sort()
    .reverse();
}

export function ancestryOf(history: readonly unknown[], log: string | undefined): Ancestry | undefined {
  const parts = rowsIn(history).flatMap(reader.partsOf);
  const prompts = parts.flatMap((part) => (part.kind === "prompt" && !part.joinsTurn ? [part.id] : []));
  return log && prompts.length > 0 ? { conversations: sourcesOf(log), prompts, promptsOf: byPromptId } : undefined;
}
