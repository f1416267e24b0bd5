import { HookSession } from "../support/agents/hooks";
import type { Result, Sandbox } from "../support/sandbox";

export const QUIET = { exitCode: 0, stdout: "", stderr: "" };

/** A PATH on which there is no Node, nor anything else. */
export const NO_PROGRAMS = { PATH: "/nonexistent" };

export function hookCommand(repo: Sandbox): string {
  return JSON.parse(repo.read(".claude/settings.local.json")).hooks.UserPromptSubmit[0].hooks[0].command;
}

/** Runs the hook that `init` wrote, as Claude Code would. */
export function prompt(repo: Sandbox, text: string, env: Record<string, string | undefined> = NO_PROGRAMS): Result {
  const stdin = new HookSession(repo).payload("UserPromptSubmit", { prompt: text });
  return repo.exec(["/bin/sh", "-c", hookCommand(repo)], { stdin, env });
}

export function sessionTitles(repo: Sandbox): string[] {
  return repo
    .json("sessions")
    .sessions.map(({ title }: { title: string }) => title)
    .sort();
}
