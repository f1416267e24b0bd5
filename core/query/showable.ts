import { CaptureRules } from "../../git/snapshot/would-capture";
import { snapshotPolicy } from "../config/load";
import { isCredentialFile } from "../secrets/credential-files";
import type { Workspace } from "../store/workspace";

/**
 * Whether a page may show a file's content. It may not if a snapshot would leave the file out now, as it does every
 * protected file, nor for a credential file, even one that is tracked. Paths are from the worktree's root.
 */
export function showableIn({ repository, config }: Workspace): (path: string) => boolean {
  const rules = new CaptureRules(repository, snapshotPolicy(config));
  return (path) => !isCredentialFile(path) && rules.takes(path, "file");
}
