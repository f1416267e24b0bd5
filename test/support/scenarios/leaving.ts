import type { Sandbox } from "../sandbox";

export const LEAVE = ["init", "--remove", "--delete-history", "--yes"];

/** Leaves hooks, packed and loose history, a safety copy, a search index and a scan that no turn kept. `a.txt` ends as it began. */
export function useEverything(repo: Sandbox, ...initFlags: string[]): void {
  repo.json("init", "--agent", "claude,pi", ...initFlags);
  repo.turn("Packed", { "a.txt": "packed\n" });
  repo.json("gc");
  repo.turn("Loose", { "a.txt": "loose\n" });
  repo.json("search", "Loose");
  repo.write({ "a.txt": "mine\n" });
  repo.json("undo", "1", "--force");
  repo.write({ "scanned.txt": "only scanned\n" });
  repo.json("init", "--agent", "claude,pi");
  repo.write({ "scanned.txt": null });
}

/** All files, refs and objects in a sandbox. How git has packed the objects does not count. */
export function everythingIn(repo: Sandbox) {
  const names = `cd ..; find . -path ./saved -prune -o ! -name trace ! -path './home/.local' ! -path './home/.local/share' \
    ! -path '*/.git/objects/*' ! -name packed-refs ! -path '*/.git/refs/*' -print -o -path '*mendcode*' -print | sort`;
  return {
    names: repo.sh(names),
    files: repo.state(),
    git: repo.exists(".git")
      ? repo.sh("git for-each-ref; git cat-file --batch-all-objects --batch-check; cat .git/info/exclude")
      : undefined,
  };
}
