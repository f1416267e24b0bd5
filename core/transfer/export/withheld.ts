/** Files of which any line may be a secret, whatever its shape. They are those that `push` refuses too. */

import { parentPath } from "../../../git/base/paths";
import { readCommit } from "../../../git/objects/commit";
import { FOLDER, TreeReader } from "../../../git/objects/tree";
import type { Repository } from "../../../git/repository/repository";
import { snapshotOf } from "../../../git/snapshot/view";
import type { TurnRecord } from "../../model/state";
import { isCredentialFile } from "../../secrets/credential-files";
import { type FolderRules, PathRules } from "../share/path-rules";

type Reason = "credentials" | "filtered" | "ignored";

export class Withholding {
  private readonly rules: PathRules;

  constructor(private readonly repository: Repository) {
    this.rules = new PathRules(repository);
  }

  /** Judges paths by the rules that stood in `commit`, one of the turn's. */
  at(commit: string, { project }: TurnRecord): (path: string) => Reason | undefined {
    const { objects } = this.repository;
    const trees = new TreeReader(objects);
    const { files } = snapshotOf(objects, commit);
    const tracked = project.commit && objects.has(project.commit) ? [readCommit(objects, project.commit).tree] : [];
    const enter = (outer: FolderRules, folder: string) => {
      const entry = trees.find(files, folder);
      return this.rules.enter(outer, folder, entry?.mode === FOLDER ? trees.list(entry.id) : new Map());
    };
    const known = new Map<string, FolderRules>();
    const rulesIn = (folder: string): FolderRules => {
      const rules = known.get(folder) ?? enter(folder ? rulesIn(parentPath(folder)) : this.rules.top, folder);
      known.set(folder, rules);
      return rules;
    };
    return (path) => {
      if (isCredentialFile(path)) return "credentials";
      const rules = rulesIn(parentPath(path));
      if (rules.filters.matches(path, false)) return "filtered";
      return this.rules.isIgnored(rules, path, tracked) ? "ignored" : undefined;
    };
  }
}
