import { appendFileSync, existsSync } from "node:fs";
import { type Sandbox, sandbox } from "../support/sandbox";

const FILES_PER_FOLDER = 15;
const CHANGED_FILES = 3;
export const LINUX_SOURCE = [
  ...new Bun.Glob("linux-source-*.tar.xz").scanSync(existsSync("/usr/src") ? "/usr/src" : "."),
]
  .map((name) => `/usr/src/${name}`)
  .at(-1);

/** A packed repository, as after a clone, and a way to change the same files in each copy of it. */
export class Tree implements Disposable {
  private readonly paths: string[];
  private edits = 0;

  private constructor(readonly repo: Sandbox) {
    repo.sh("git config core.fsync loose-object,reference; git config core.fsyncMethod batch; sync");
    this.paths = repo.git("ls-files", "-z", "*.ts", "*.c").split("\0").filter(Boolean);
  }

  static of(fill: (repo: Sandbox) => void): Tree {
    const repo = sandbox();
    fill(repo);
    // Debian's Linux tree ignores everything at its top.
    repo.sh("git add -A --force; git commit --quiet -m Start; git gc --quiet");
    return new Tree(repo);
  }

  /** Each side has its own, so that neither finds the other's objects already written. */
  copy(): Tree {
    const repo = sandbox();
    repo.sh(`rm -rf .git; git clone --quiet --no-hardlinks '${this.repo.root}' .; sleep 1; git status >/dev/null`);
    return new Tree(repo);
  }

  /** Appends a line to the next three files, and returns their paths. */
  edit(): string[] {
    return Array.from({ length: CHANGED_FILES }, () => {
      const path = this.paths[(this.edits * 7919) % this.paths.length] ?? "";
      appendFileSync(`${this.repo.root}/${path}`, `// edit ${this.edits++}\n`);
      return path;
    });
  }

  [Symbol.dispose](): void {
    this.repo[Symbol.dispose]();
  }
}

export function generatedTree(files: number): Tree {
  return Tree.of((repo) => {
    for (let file = 0; file < files; file++) {
      const folder = Math.floor(file / FILES_PER_FOLDER);
      const path = `part${Math.floor(folder / 400)}/area${Math.floor(folder / 20) % 20}/module${folder % 20}/file${file}.ts`;
      repo.write({ [path]: `export const value${file} = ${file};\n`.repeat(30) });
    }
  });
}
