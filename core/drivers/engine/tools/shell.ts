import * as z from "zod/mini";
import { systemShell, withoutGitVariables } from "../../../../git/base/system-git";
import { platform } from "../../../../git/platform/current";
import { CommandOutput } from "../../../base/command-output";
import { drain } from "../../../base/drain";
import { ProcessGroup } from "../../../base/stop-processes";
import { unnumbered } from "../../../secrets/unnumbered";
import { knownSecrets } from "../../../store/known-secrets";
import type { DrivenTurn } from "../../shared/driver";
import { keyVariables } from "../models";
import { timerMs } from "../stream";
import { defineTool, ToolError } from "./tool";

const OUTPUT_BYTES = 30_000;
const GRACE_MS = 1000;

async function runCommand({ workspace, signal }: DrivenTurn, command: string): Promise<string> {
  const { repository, host, config } = workspace;
  const keys = keyVariables(workspace);
  const env = Object.fromEntries(Object.entries(withoutGitVariables(host.env)).filter(([name]) => !keys.has(name)));
  const child = Bun.spawn({
    ...systemShell(env).forModel(command),
    ...platform.inOwnGroup,
    cwd: repository.root,
    env,
    stdio: ["pipe", "pipe", "pipe"],
  });
  const group = new ProcessGroup(child.pid);
  let stoppedBy: string | undefined;
  const timer = setTimeout(
    () => stop(`Stopped after ${config.engine.commandTimeout} s.`),
    timerMs(config.engine.commandTimeout),
  );
  const stop = (reason: string) => {
    stoppedBy ??= reason;
    clearTimeout(timer);
    group.cancelSignals();
    group.signal("SIGTERM");
    group.signalAfter(GRACE_MS, "SIGKILL");
  };
  const cancel = () => stop("Stopped: the user cancelled the turn.");
  signal.addEventListener("abort", cancel);
  const output = new CommandOutput(OUTPUT_BYTES);
  try {
    await drain(child, [child.stdout, child.stderr], (chunk) => output.add(chunk));
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", cancel);
    group.cancelSignals();
    group.signal("SIGKILL");
    child.stdin.end();
  }
  const text = Bun.stripANSI(output.text(unnumbered(knownSecrets(repository))).text).trimEnd();
  if (!stoppedBy && child.exitCode === 0) return text;
  const ending = stoppedBy ?? (child.signalCode ? `Ended by ${child.signalCode}.` : `Exit status ${child.exitCode}.`);
  throw new ToolError(`${text}\n[${ending}]`.trimStart());
}

export const shellTool = defineTool({
  name: "shell",
  description:
    "Run a shell command in the project's root, with no input and no terminal. " +
    "Whatever it leaves running in the background is ended when it returns.",
  writes: "anywhere",
  input: z.object({ command: z.string().check(z.minLength(1)) }),
  plan({ command }, turn) {
    if (command.includes("\0")) throw new ToolError("A command cannot hold a NUL character.");
    return { permission: { kind: "command", summary: command }, run: () => runCommand(turn, command) };
  },
});
