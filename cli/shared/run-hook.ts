import { messageOf } from "../../core/base/errors";
import { IN_HOOK_VARIABLE } from "../../core/base/variables";
import { type HookCall, handleHook } from "../../core/hooks/hook";
import type { Host } from "../../core/store/workspace";
import { waitOnlyBriefly } from "../../git/repository/lock";
import { processHost } from "../framework/host";
import { readInput } from "../terminal/input";
import { writeAll } from "../terminal/ui";

const MAX_PAYLOAD_KIB = 64 << 10;

function readPayload(): string {
  // This drops the byte-order mark that PowerShell may put before what it pipes.
  return new TextDecoder().decode(readInput(undefined, MAX_PAYLOAD_KIB, ""));
}

/**
 * Runs a mendcode command that the user typed into the agent. It gets a process of its own, so that it behaves exactly
 * as in a shell. If it succeeds, its stderr is left out: the hints there are meant for a shell.
 */
function run(argv: readonly string[], cwd: string): ReturnType<HookCall["run"]> {
  const { stdout, stderr, success } = Bun.spawnSync([process.execPath, ...argv], {
    cwd,
    env: { ...process.env, NO_COLOR: "1", [IN_HOOK_VARIABLE]: "1" },
    stdin: "ignore",
  });
  return { output: `${stdout}${success ? "" : stderr}`.trimEnd(), succeeded: success };
}

/** A wrong MENDCODE_TEST_* variable is reported on stderr, since a fault cannot be logged without a clock. */
function hostUnlessMisconfigured(cwd: string): Host | undefined {
  try {
    return processHost(cwd);
  } catch (error) {
    writeAll(2, Buffer.from(`mendcode: ${messageOf(error)}\n`));
    return undefined;
  }
}

/** Prints only what is meant for the agent, which may pass a hook's output to its model. It never fails. */
export async function runHook(
  agent: string,
  flags: Pick<HookCall, "announcesCalls" | "isGlobal">,
  cwd = ".",
): Promise<void> {
  const print = (output: string) => void writeAll(1, Buffer.from(output));
  const host = hostUnlessMisconfigured(cwd);
  if (!host) return;
  waitOnlyBriefly();
  await handleHook(host, { agent, ...flags, readPayload, print, run });
}
