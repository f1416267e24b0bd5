import { expect } from "bun:test";
import { readdirSync } from "node:fs";
import { Journal } from "../../core/store/journal";
import { discover } from "../../git/repository/discovery";
import { Repository } from "../../git/repository/repository";
import type { Sandbox } from "../support/sandbox";
import { until } from "../support/scenarios/recording";

const LINES = "2\n3\n4\n5\n6\n";
export const PROJECT = { "shared.txt": `top\n${LINES}`, "other.txt": "other\n" };

/** Changes a file that the user edits too, and makes one of its own. */
export const ASKED_COMMAND = "echo agent >> shared.txt; echo agent > made.txt";

export function filesOf(repo: Sandbox): Record<string, string> {
  const names = readdirSync(repo.root).filter((name) => !name.startsWith("."));
  return Object.fromEntries(names.map((name) => [name, repo.read(name)]));
}

export function openCalls(repo: Sandbox, session: string) {
  const journal = Journal.open(new Repository(discover(repo.root, repo.env), repo.env), session);
  return journal.state.running.activity.open;
}

/** The user edits a new file, another file and the command's own. Returns the files as undo has to leave them. */
export async function editWhileAsked(repo: Sandbox, round: string, before: Record<string, string>) {
  const edits = { [`${round}.txt`]: "mine\n", "other.txt": `${round}\n`, "shared.txt": `${round}\n${LINES}` };
  repo.write(edits);
  // Later than the files' times, by more than their coarseness.
  const editedAt = Date.now() + 50;
  const { session } = repo.json("status");
  await until(() => openCalls(repo, session).some(({ startedAt }) => startedAt > editedAt));
  return { ...before, ...edits };
}

export function expectUndoToLeave(repo: Sandbox, files: Record<string, string>, complete = true): void {
  const report = repo.json("undo");
  expect({ files: filesOf(repo), complete: report.complete }).toEqual({ files, complete });
  expect(repo.json("status").faults).toEqual([]);
}

export function watcherEnds(repo: Sandbox): Promise<void> {
  return until(() => !readdirSync(`${repo.root}/.git/mendcode`).some((name) => name.startsWith("watcher-")));
}

/** A question that has only just opened may ignore a key. */
export function approveUntil(screen, isDone: () => boolean): Promise<void> {
  return until(() => {
    if (isDone()) return true;
    screen.press("Enter");
    return false;
  }, screen.text);
}

/** Takes the first choice, with a single key, where a second would answer the next question too. */
export async function answer(screen): Promise<void> {
  await Bun.sleep(1000);
  screen.press("Enter");
}
