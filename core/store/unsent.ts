/**
 * Prompts that wait. Local state holds them redacted, since whoever can read the repository can read that. What
 * redaction takes out, and attachments, lie in a file that only the user can read, for as long as the prompt waits.
 */

import { readIfPresent, removeIfPresent, replaceFile } from "../../git/base/disk";
import * as is from "../../git/base/schema";
import type { Repository } from "../../git/repository/repository";
import { UserError } from "../base/errors";
import { preview } from "../base/text";
import type { UserMessage } from "../model/messages";
import { withoutSecrets } from "../secrets/unnumbered";
import { knownSecrets } from "./known-secrets";
import type { Unsent } from "./local";
import { sessionDraft } from "./local";
import type { LockedWorkspace } from "./workspace";
import { shortId, type Workspace } from "./workspace";

const Original = is.object({
  text: is.string(),
  attachments: is.array(is.object({ name: is.string(), mime: is.string(), content: is.string() })),
});

export function keepUnsent(
  { repository, host }: Workspace,
  session: string,
  { text, attachments }: UserMessage,
): Unsent {
  const redacted = withoutSecrets(text, knownSecrets(repository));
  if (redacted === text && attachments.length === 0) return { text };
  const original = shortId(host);
  const encoded = attachments.map((file) => ({ ...file, content: file.content.toBase64() }));
  replaceFile(
    `${unsentFolder(repository, session)}/${original}`,
    JSON.stringify({ text, attachments: encoded }),
    0o600,
  );
  const listed = attachments.map(({ name, mime, content }) => ({ name, mime, bytes: content.length }));
  return { text: redacted, attachments: listed, original };
}

/** Undefined if the original is gone, as when the cache folder was deleted. */
export function findOriginal(
  repository: Repository,
  session: string,
  { text, original }: Unsent,
): UserMessage | undefined {
  if (!original) return { text, attachments: [] };
  const file = readIfPresent(`${unsentFolder(repository, session)}/${original}`)?.toString() ?? "";
  const kept = Original.safeParse(Bun.JSONL.parseChunk(file).values[0]).data;
  const attachments = kept?.attachments.map((it) => ({ ...it, content: Buffer.from(it.content, "base64") }));
  return kept && attachments && { text: kept.text, attachments };
}

export function asTyped(repository: Repository, session: string, unsent: Unsent): UserMessage {
  const message = findOriginal(repository, session, unsent);
  if (message) return message;
  throw new UserError(
    "not_found",
    `The secrets or attachments of "${preview(unsent.text, 50)}" were kept outside git, and are gone.`,
    "Type it again with `mendcode queue edit`.",
  );
}

/** Holds a session's waiting prompts as they were typed, with their secrets. */
export function unsentFolder({ cacheDir }: Repository, session: string): string {
  return `${cacheDir}/unsent/${session}`;
}

export function forgetOriginal(repository: Repository, session: string, { original }: Partial<Unsent>): void {
  if (original) removeIfPresent(`${unsentFolder(repository, session)}/${original}`);
}

/** For when a turn begins. A parked draft stays. */
export function clearDraft(workspace: LockedWorkspace, session: string): void {
  if (!sessionDraft.read(workspace.repository, session)?.isParked) discardDraft(workspace, session);
}

export function discardDraft(workspace: LockedWorkspace, session: string): void {
  const stored = sessionDraft.read(workspace.repository, session);
  if (!stored) return;
  sessionDraft.write(workspace, session, {});
  forgetOriginal(workspace.repository, session, stored);
}
