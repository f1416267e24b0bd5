import { readIfReadable } from "../base/disk";
import { childPath, lineage, onDisk, parentPath } from "../base/paths";
import type { Repository } from "../repository/repository";
import { IgnoreRules } from "./ignore";
import { Judge, type SnapshotPolicy } from "./policy";
import { Scope } from "./scope";

/** Whether the rules let a snapshot take this file, found out without taking one. Nested repositories' own do not count. */
export function wouldCapture({ root, location, config }: Repository, policy: SnapshotPolicy, file: string): boolean {
  const judge = new Judge(policy);
  const scope = new Scope(location, config, "");
  let rules = scope.rules;
  let ignored = false;
  for (const path of [...lineage(file)].reverse()) {
    const folder = parentPath(path);
    const source = readIfReadable(onDisk(root, childPath(folder, ".gitignore")));
    if (source) rules = new IgnoreRules(source, folder, scope.ignoreCase, rules);
    const verdict = judge.verdict(path, path === file ? "file" : "folder", { scope, rules, ignored });
    if (verdict.skip) return false;
    ignored = verdict.ignored ?? false;
  }
  return true;
}
