import { messageOf, unlessUserError } from "../../core/base/errors";
import { IN_HOOK_VARIABLE } from "../../core/base/variables";
import { receiptOf } from "../../core/hooks/event";
import { type HookCall, handleHook } from "../../core/hooks/hook";
import type { Unfinished } from "../../core/resident/hand-over";
import { startResidentIfWanted } from "../../core/resident/lifetime";
import type { HookOptions } from "../../core/resident/protocol";
import type { Work } from "../../core/resident/serve";
import type { Host, Workspace } from "../../core/store/workspace";
import { waitOnlyBriefly } from "../../git/repository/lock";
import { processHost } from "../framework/host";
import { readInput } from "../terminal/input";
import { writeAll } from "../terminal/ui";

const MAX_PAYLOAD_KIB = 64 << 10;

function readPayload(start: Unfinished["input"] | undefined): string {
  const bytes = start?.isAll ? start.bytes : readInput(undefined, MAX_PAYLOAD_KIB, "", start?.bytes);
  // This drops the byte-order mark that PowerShell may put before what it pipes.
  return new TextDecoder().decode(bytes);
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

/** A hook that does its work itself. It prints only what is meant for the agent, and never fails. */
export async function runHook(options: HookOptions, unfinished?: Unfinished, cwd = "."): Promise<void> {
  const host = hostUnlessMisconfigured(cwd);
  if (!host) return;
  waitOnlyBriefly();
  const afterWriting = (workspace: Workspace) => {
    host.afterWriting?.(workspace);
    startResidentIfWanted(workspace);
  };
  await handleHook(
    { ...host, afterWriting },
    {
      ...options,
      readPayload: () => readPayload(unfinished?.input),
      print: (output) => void writeAll(1, Buffer.from(output)),
      run,
      receipt: unfinished && receiptOf(unfinished.attempts, () => undefined),
    },
  );
}

/** The same in the resident process, which has taken on the hook's folder and variables. */
export const runForHook: Work = async (root, { options, payload }, committing) => {
  const host = unlessUserError(() => processHost("."));
  if (!host) return undefined;
  waitOnlyBriefly();
  const printed: string[] = [];
  let isDeclined = false;
  const decline = (): undefined => {
    isDeclined = true;
  };
  await handleHook(host, {
    ...options,
    readPayload: () => payload,
    print: (output) => void printed.push(output),
    run,
    receipt: receiptOf([], committing),
    resident: { root, decline },
  });
  return isDeclined ? undefined : { is: "done", output: printed.join("") };
};
