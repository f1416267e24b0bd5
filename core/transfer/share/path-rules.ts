/** Which paths of a snapshot `git push` would never have sent as they are. */

import { lineage } from "../../../git/base/paths";
import { runGit } from "../../../git/base/system-git";
import type { Tree } from "../../../git/objects/tree";
import { FOLDER, TreeReader } from "../../../git/objects/tree";
import type { Repository } from "../../../git/repository/repository";
import { IgnoreRules } from "../../../git/snapshot/ignore";
import { Scope } from "../../../git/snapshot/scope";
import { readMeta } from "../../../git/snapshot/view";

/** Nothing says which filters encrypt, so all but LFS are taken to. */
function mayEncrypt(filter: string): boolean {
  return !["lfs", "unset", "unspecified", "set"].includes(filter);
}

/** An attributes file as ignore patterns, in which a match means that the path has such a filter. */
function filterPatterns(attributes: Buffer): Buffer {
  const lines = attributes
    .toString("latin1")
    .matchAll(/^[ \t]*("[^"\n]*"|[^\s#]\S*)(?:[ \t].*)?[ \t]([-!]?)filter(?:=(\S+))?(?!\S)/gm);
  const patterns = Array.from(
    lines,
    ([, pattern = "", unset, filter = "unset"]) =>
      (unset || !mayEncrypt(filter) ? "!" : "") + pattern.replace(/^"(.*)"$/, "$1"),
  );
  return Buffer.from(patterns.join("\n"), "latin1");
}

/** The rules in force in one folder of a snapshot. They are the snapshot's own, since today's may have changed. */
export interface FolderRules {
  ignores: IgnoreRules;
  filters: IgnoreRules;
  /** The folder is ignored, or a folder above it is. */
  isIgnored: boolean;
  /** Equal for two folders in which the same rule files apply. */
  key: string;
}

export class PathRules {
  readonly top: FolderRules;
  private readonly scope: Scope;
  private readonly trees: TreeReader;
  private readonly metas = new Set<string>();
  private readonly onceIgnored = new Set<string>();

  constructor(private readonly repository: Repository) {
    this.scope = new Scope(repository.location, repository.config, "");
    this.trees = new TreeReader(repository.objects);
    this.top = { ignores: this.scope.rules, filters: IgnoreRules.of([], false), isIgnored: false, key: "" };
  }

  enter(outer: FolderRules, folder: string, tree: Tree): FolderRules {
    const rules = { ...outer, isIgnored: outer.isIgnored || (folder !== "" && outer.ignores.matches(folder, true)) };
    for (const name of [".gitignore", ".gitattributes"]) {
      const entry = tree.get(name);
      if (!entry || entry.mode === FOLDER) continue;
      const source = this.repository.objects.read(entry.id, "blob");
      const { ignoreCase } = this.scope;
      if (name === ".gitignore") rules.ignores = new IgnoreRules(source, folder, ignoreCase, outer.ignores);
      else rules.filters = new IgnoreRules(filterPatterns(source), folder, ignoreCase, outer.filters);
      rules.key += entry.id;
    }
    return rules;
  }

  /** What one snapshot left out counts as ignored in the others too, since a turn may have overwritten `.gitignore`. */
  noteSnapshot(meta: string): void {
    if (this.metas.has(meta)) return;
    this.metas.add(meta);
    for (const { path, reason } of readMeta(this.repository.objects, meta).uncaptured)
      if (reason === "ignored") this.onceIgnored.add(path);
  }

  /** A file that is tracked now, or was in one of the project's `trees`, is never ignored. */
  isIgnored(rules: FolderRules, path: string, trees: readonly string[]): boolean {
    const wasIgnored = lineage(path).some((above) => this.onceIgnored.has(above));
    if (!wasIgnored && !rules.isIgnored && !rules.ignores.matches(path, false)) return false;
    return !this.scope.tracks(path, false) && !trees.some((tree) => this.trees.find(tree, path));
  }

  /** By today's attributes, which also take in macros and the files outside the tree. */
  filteredNow(paths: readonly string[]): Set<string> {
    if (paths.length === 0) return new Set();
    const input = paths.map((path) => `${path}\0`).join("");
    const answers = runGit(this.repository, ["check-attr", "--stdin", "-z", "filter"], { input });
    const rows = [...answers.matchAll(/([^\0]*)\0filter\0([^\0]*)\0/g)];
    return new Set(rows.filter(([, , filter = ""]) => mayEncrypt(filter)).map(([, path = ""]) => path));
  }
}
