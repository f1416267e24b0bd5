import { fileOf } from "../agents/logs";
import type { Sandbox } from "../sandbox";

/** Writes a file beside the project, and returns its path. */
export function saved(repo: Sandbox, content: string | Uint8Array | readonly unknown[], name = "log.jsonl"): string {
  const path = `${repo.base}/${name}`;
  repo.write({ [path]: typeof content === "string" || content instanceof Uint8Array ? content : fileOf(content) });
  return path;
}

/** The one session that importing the content gives. */
export function imported(repo: Sandbox, content: string | readonly unknown[], ...flags: string[]) {
  return repo.json("import", saved(repo, content), ...flags).sessions[0];
}

export function prompts(repo: Sandbox, ...session: string[]): string[] {
  return repo.json("timeline", ...session).turns.map(({ preview }: { preview: string }) => preview);
}

/** Every ref, and every file among the objects. */
export function stored(repo: Sandbox): string {
  return repo.git("for-each-ref") + repo.sh("find .git/objects -type f | sort");
}
