/** The conversation of a turn that `send` is running. It lies outside git until the turn ends and it is redacted. */

import { readIfPresent, replaceFile } from "../../git/base/disk";
import * as is from "../../git/base/schema";
import { platform } from "../../git/platform/current";
import type { Repository } from "../../git/repository/repository";
import type { Conversation } from "../model/conversation";
import { Item, Outcome, SubAgentLog, Transcript, Usage } from "../model/transcript";
import { unsentFolder } from "./unsent";

/**
 * Where the saved conversation came from. An agent's hook gives all of it; the agent's output lacks the native rows.
 */
type Source = "hook" | "output";

export function turnFolder(repository: Repository, session: string): string {
  return `${unsentFolder(repository, session)}/turn`;
}

export function checkpointFile(repository: Repository, session: string, source: Source): string {
  return `${turnFolder(repository, session)}/${source}.json`;
}

export function clearTurnFolder(repository: Repository, session: string): void {
  platform.removeTree(turnFolder(repository, session));
}

export function saveCheckpoint(repository: Repository, session: string, source: Source, saved: Conversation): void {
  const attachments = saved.attachments.map(({ name, content }) => ({ name, content: content.toBase64() }));
  replaceFile(checkpointFile(repository, session, source), JSON.stringify({ ...saved, attachments }), 0o600);
}

export function readCheckpoint(repository: Repository, session: string, source: Source): Conversation | undefined {
  const Saved = is.object({
    items: is.array(Item),
    native: is.array(is.unknown()),
    attachments: is.array(is.object({ name: is.string(), content: is.string() })),
    usage: Usage,
    wholeSubAgents: is.optional(is.array(SubAgentLog)),
    model: is.optional(is.string()),
    outcome: is.optional(Outcome),
    error: Transcript.shape.error,
    promptId: is.optional(is.string()),
  });
  const text = readIfPresent(checkpointFile(repository, session, source))?.toString() ?? "";
  const saved = Saved.safeParse(Bun.JSONL.parseChunk(text).values[0]).data;
  const attachments = saved?.attachments.map(({ name, content }) => ({
    name,
    content: Buffer.from(content, "base64"),
  }));
  return saved && attachments && { ...saved, attachments };
}
