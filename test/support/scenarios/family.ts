import type { Item } from "../../../core/model/transcript";
import { BINARY, type Files, type Sandbox } from "../sandbox";

export const answer = (text: string): Partial<Item> => ({ kind: "agent_message", text });

/** Records a turn with its conversation in a session that is at home in `directory`. */
export function talk(repo: Sandbox, directory: string, prompt: string, files: Files, items: Partial<Item>[]): void {
  repo.json("-C", directory, "turn", "begin", "-m", prompt);
  repo.write(Object.fromEntries(Object.entries(files).map(([path, content]) => [`${directory}/${path}`, content])));
  repo.ok([BINARY, "turn", "end", "--items", "-"], { cwd: directory, stdin: JSON.stringify(items) });
}

/** A fork of the current session in a worktree of its own, with one turn that writes `<name>.txt`. */
export function workedFork(repo: Sandbox, name: string, ...flags: string[]): { session: string; directory: string } {
  const fork = repo.json("fork", ...flags, "--title", name, "--worktree", `${repo.base}/${name}`);
  talk(repo, fork.directory, `Try ${name}`, { [`${name}.txt`]: `${name}\n` }, [answer(`Tried ${name}.`)]);
  return fork;
}

/** What the model would be told with the current session's next prompt. That prompt is recorded. */
export function nextContext(repo: Sandbox): string | undefined {
  const { context } = repo.json("turn", "begin", "-m", "Go on", "--context");
  repo.json("turn", "end");
  return context;
}

/** Removes every ref that is named after the session. */
export function deleteSession(repo: Sandbox, id: string): void {
  repo.sh(`git for-each-ref --format='delete %(refname)' refs/mendcode | grep '/${id}$' | git update-ref --stdin`);
}
