import { chmodSync } from "node:fs";
import { beginManualTurn, endManualTurn } from "../../../core/hooks/manual";
import { conversationOf } from "../../../core/model/conversation";
import { openWorkspace } from "../../../core/record/lock";
import type { Workspace } from "../../../core/store/workspace";
import type { Sandbox } from "../sandbox";

export function listedIds(repo: Sandbox, ...args: string[]): string[] {
  return repo.json("sessions", ...args).sessions.map(({ id }: { id: string }) => id);
}

/** The project, with a clock that stands some days back. */
export function daysAgo({ root, env }: Sandbox, days: number): Promise<Workspace> {
  return openWorkspace({ cwd: root, env, now: () => Date.now() - days * 86_400_000, uuid: () => crypto.randomUUID() });
}

/** A new session with one turn, recorded some days ago. */
export async function oldSession(repo: Sandbox, prompt: string, days: number): Promise<string> {
  const workspace = await daysAgo(repo, days);
  beginManualTurn(workspace, { prompt, agent: "manual", isNew: true });
  const { session } = await endManualTurn(workspace, { outcome: "completed", conversation: () => conversationOf() });
  return session;
}

export const PULL_URL = "https://github.com/example/app/pull/42";

/** Puts a `gh` on the sandbox's PATH that answers as `gh pr view --json` does, and logs how it was called. */
export class ScriptedGh {
  private readonly folder: string;

  constructor(private readonly repo: Sandbox) {
    this.folder = `${repo.base}/bin`;
    repo.env.PATH = `${this.folder}:${repo.env.PATH}`;
    repo.write({ [`${this.folder}/calls`]: "" });
    this.answer("OPEN");
  }

  script(body: string): void {
    this.repo.write({ [`${this.folder}/gh`]: `#!/bin/sh\necho "$PWD $*" >> ${this.folder}/calls\n${body}\n` });
    chmodSync(`${this.folder}/gh`, 0o755);
  }

  answer(state: "OPEN" | "CLOSED" | "MERGED", title = "Limit the rate"): void {
    this.script(`cat <<'END'\n${JSON.stringify({ number: 42, state, title, url: PULL_URL })}\nEND`);
  }

  /** The folder and the arguments of each call. */
  calls(): string[] {
    return this.repo.read(`${this.folder}/calls`).split("\n").filter(Boolean);
  }
}
