/** The private files that hold what git may not: the secrets and attachments of prompts that have not been sent. */
import { removeIfPresent } from "../../git/disk";
import type { Repository } from "../../git/repository";
import type { Workspace } from "../workspace";
import { sessionDraft, type Unsent } from "./local";

/** All that a session keeps as it was typed. */
export function unsentFolder({ cacheDir }: Repository, session: string): string {
  return `${cacheDir}/unsent/${session}`;
}

export function forgetOriginal(repository: Repository, session: string, { original }: Partial<Unsent>): void {
  if (original) removeIfPresent(`${unsentFolder(repository, session)}/${original}`);
}

export function clearDraft(workspace: Workspace, session: string): void {
  const stored = sessionDraft.read(workspace.repository, session);
  if (!stored) return;
  sessionDraft.write(workspace, session, {});
  forgetOriginal(workspace.repository, session, stored);
}
