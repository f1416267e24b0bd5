/** An agent may paste a file into its conversation. History takes that text only if it would take the file. */

import { realPath } from "../../git/base/disk";
import { findHome } from "../../git/base/environment";
import { isWithin } from "../../git/base/paths";
import { dirname, relative, resolve } from "../../git/platform/paths";
import { repositoryAt } from "../../git/repository/discovery";
import { CaptureRules } from "../../git/snapshot/would-capture";
import { covers } from "../agents/shared/user-level";
import { snapshotPolicy } from "../config/load";
import type { Conversation, Quoting } from "../model/conversation";
import { isCredentialFile } from "../secrets/credential-files";
import type { Workspace } from "../store/workspace";

/** Stands for a row, so that the rows of a turn can still be counted against its log. */
const WITHHELD = { type: "withheld" };

function targetOf(file: string): string {
  try {
    return realPath(file);
  } catch {
    return file;
  }
}

/** Another worktree or repository has its own ignored files, and its own say on what is recorded. */
function isOfOtherProject({ config, host }: Workspace, file: string): boolean {
  if (config.exclude.some((pattern) => covers(pattern, file, host.env))) return true;
  for (let folder = dirname(file); folder !== dirname(folder); folder = dirname(folder))
    if (folder !== findHome(host.env) && repositoryAt(folder)) return true;
  return false;
}

/**
 * Without the rows and attachments that quote a credential file, a file of another project, or a file of the worktree
 * that snapshots leave out.
 */
export function withoutUncapturedFiles(workspace: Workspace, conversation: Conversation): Conversation {
  const { repository, config } = workspace;
  const { root } = repository;
  let rules: CaptureRules | undefined;
  const isLeftOut = (file: string) => {
    if (!isWithin(file, root)) return isCredentialFile(file.slice(1)) || isOfOtherProject(workspace, file);
    rules ??= new CaptureRules(repository, snapshotPolicy(config));
    return file !== root && !rules.takes(relative(root, file), "file");
  };
  const isWithheld = (row: unknown) => {
    const quoted = (row as Quoting | undefined)?.quotedFile;
    if (typeof quoted !== "string") return false;
    const file = resolve(root, quoted);
    return isLeftOut(file) || isLeftOut(targetOf(file));
  };
  const withheld = new Set(conversation.native.filter(isWithheld));
  if (withheld.size === 0) return conversation;
  const native = conversation.native.map((row) => (withheld.has(row) ? WITHHELD : row));
  // Rows refer to attachments by name, and a call may have read the same picture.
  const inWithheld = JSON.stringify([...withheld]);
  const inKept = JSON.stringify(native);
  const attachments = conversation.attachments.filter(
    ({ name }) => !inWithheld.includes(name) || inKept.includes(name),
  );
  return { ...conversation, native, attachments };
}
