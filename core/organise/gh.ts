/** Looks up or opens a pull request with the user's own GitHub CLI, which holds their credentials. */
import * as z from "zod/mini";
import { findProgram, withoutGitVariables } from "../../git/base/system-git";
import { UserError } from "../base/errors";
import { preview } from "../base/text";
import type { PullRequest } from "../model/organisation";
import { withoutSecrets } from "../secrets/unnumbered";
import type { Workspace } from "../store/workspace";

const TIMEOUT_MS = 30_000;
/** The exit status of `gh` when it needs a login. */
const NEEDS_LOGIN = 4;
const STATES = { OPEN: "open", CLOSED: "closed", MERGED: "merged" } as const;

/** Captures a pull request's URL without any ending such as `/files`. A URL with `user:password@` does not match. */
export const PULL_REQUEST_URL = /^(https?:\/\/[\w.:-]+\/[\w.-]+\/[\w.-]+\/pull\/\d+)(?:[/?#]\S*)?$/;

const View = z.object({
  number: z.number(),
  url: z.string().check(z.regex(PULL_REQUEST_URL)),
  title: z.string(),
  state: z.enum(["OPEN", "CLOSED", "MERGED"]),
});

function parseView(output: string): z.infer<typeof View> {
  try {
    return View.parse(JSON.parse(output));
  } catch {
    throw new UserError("io", "`gh pr view` did not answer with a pull request.", "Check it by hand, or upgrade gh.");
  }
}

function failure(exitCode: number, stderr: string): UserError {
  const reason = preview(withoutSecrets(stderr), 300) || `it ended with status ${exitCode}`;
  if (/no pull requests? found|could not resolve to a/i.test(reason))
    return new UserError("not_found", `gh: ${reason}`, "Name the pull request by its number or URL.");
  if (/must first push/i.test(reason))
    return new UserError("io", `gh: ${reason}`, "Run `git push -u origin HEAD`, then try again.");
  const hint = exitCode === NEEDS_LOGIN ? "Run `gh auth login`" : "Fix the problem that gh reports";
  return new UserError("io", `gh: ${reason}`, `${hint}, then try again.`);
}

/** Returns what it printed. */
async function runGh({ host, repository }: Workspace, args: readonly string[], input?: string): Promise<string> {
  const gh = findProgram("gh", host.env);
  if (!gh)
    throw new UserError(
      "unsupported",
      "This needs the GitHub CLI, `gh`, which is not on PATH.",
      "Install it, then run `gh auth login`.",
    );
  const child = Bun.spawn([gh, ...args], {
    cwd: repository.root,
    // Forced colour would get into the JSON.
    env: {
      ...withoutGitVariables(host.env),
      CLICOLOR_FORCE: undefined,
      GH_FORCE_TTY: undefined,
      GH_PROMPT_DISABLED: "1",
    },
    stdin: input === undefined ? "ignore" : Buffer.from(input),
    stdout: "pipe",
    stderr: "pipe",
    timeout: TIMEOUT_MS,
  });
  const output = child.stdout.text();
  const errors = child.stderr.text();
  const exitCode = await child.exited;
  if (child.signalCode)
    throw new UserError(
      "io",
      `gh was stopped before it answered. It has ${TIMEOUT_MS / 1000} seconds.`,
      "Check the network, then try again.",
    );
  if (exitCode !== 0) throw failure(exitCode, await errors);
  return output;
}

/** Without `selector`, the pull request of this worktree's branch. */
export async function viewPullRequest(workspace: Workspace, selector?: string): Promise<PullRequest> {
  const args = ["pr", "view", ...(selector ? [selector] : []), "--json", "number,state,title,url"];
  const { state, ...view } = parseView(await runGh(workspace, args));
  return { ...view, state: STATES[state], checkedAt: workspace.host.now() };
}

/** For this worktree's branch, which has to be pushed. Returns its URL, if `gh` gave one. */
export async function createPullRequest(
  workspace: Workspace,
  { title, body, base, isDraft }: { title: string; body: string; base?: string; isDraft?: boolean },
): Promise<string | undefined> {
  const args = ["pr", "create", "--title", title, "--body-file", "-", ...(base ? ["--base", base] : [])];
  if (isDraft) args.push("--draft");
  const lines = (await runGh(workspace, args, body)).split("\n");
  return lines.findLast((line) => PULL_REQUEST_URL.test(line));
}
