import { constants } from "node:os";
import { isatty } from "node:tty";
import { platform } from "../../git/platform/current";
import { CommandOutput } from "../base/command-output";
import { drain } from "../base/drain";
import { messageOf, UserError } from "../base/errors";
import { isInForeground, ownerOf, signalProcess } from "../base/processes";
import { shellWords } from "../base/shell-words";
import { RECORDING_VARIABLE } from "../base/variables";
import { conversationOf } from "../model/conversation";
import type { Outcome } from "../model/transcript";
import { forkVariables } from "../store/fork-variables";
import { reopened, type Workspace } from "../store/workspace";
import { beginManualTurn, endManualTurn, type TurnResult } from "./manual";

const FORWARDED_SIGNALS = [...platform.stopSignals, "SIGUSR2"] as const;

export interface RunOptions {
  argv: readonly string[];
  prompt?: string;
  session?: string;
  isNew?: boolean;
  /** Passes on the command's output. Returns false once the reader has closed that stream. */
  forward(stream: "stdout" | "stderr", chunk: Uint8Array): boolean;
}

interface Ending {
  exitCode: number;
  outcome: Outcome;
  message?: string;
}

async function execute(
  { host, repository }: Workspace,
  { argv, forward }: RunOptions,
  output: CommandOutput,
  signals: EventTarget,
): Promise<Ending> {
  const env = { ...host.env, ...forkVariables(repository.location, host.env), [RECORDING_VARIABLE]: repository.root };
  const child = Bun.spawn({
    ...platform.callOf(argv),
    cwd: host.cwd,
    env,
    stdin: "inherit",
    stdout: "pipe",
    stderr: "pipe",
  });
  // On Windows `cancel` can only kill this process, which has to take all that the command started with it.
  using _group = platform.trackGroup(child.pid);
  let wasSignalled = false;
  for (const signal of FORWARDED_SIGNALS) {
    signals.addEventListener(signal, () => {
      wasSignalled = true;
      // A typed Ctrl-C has reached the command already, and many programs take a second one as "quit at once".
      const isTyped = (signal === "SIGINT" || signal === "SIGQUIT") && [0, 1, 2].some(isatty) && isInForeground();
      if (!isTyped && child.exitCode === null) signalProcess(child.pid, signal);
    });
  }
  await drain(child, [child.stdout, child.stderr], (chunk, position) => {
    output.add(chunk);
    return forward(position === 0 ? "stdout" : "stderr", chunk);
  });
  const signal = child.signalCode;
  if (signal) {
    const number = typeof signal === "number" ? signal : constants.signals[signal];
    return { exitCode: 128 + number, outcome: "interrupted", message: `Ended by ${signal}` };
  }
  const exitCode = child.exitCode ?? 1;
  if (exitCode === 0 && !wasSignalled) return { exitCode, outcome: "completed" };
  return { exitCode, outcome: wasSignalled ? "interrupted" : "failed", message: `Exit status ${exitCode}` };
}

/** Records one command as one turn, however it ends. */
export async function runAsTurn(
  workspace: Workspace,
  options: RunOptions,
): Promise<TurnResult & Pick<Ending, "exitCode" | "outcome">> {
  const { host, config } = workspace;
  const [program = ""] = options.argv;
  if (!Bun.which(program, { cwd: host.cwd, PATH: host.env.PATH ?? platform.defaultPath })) {
    throw new UserError(
      "not_found",
      `There is no program "${program}" to run.`,
      `Check its name and permissions. For shell syntax, use \`mendcode run -- ${platform.shellExample}\`.`,
    );
  }
  const command = shellWords(options.argv);
  const signals = new EventTarget();
  const pass = (signal: string) => signals.dispatchEvent(new Event(signal));
  // From here on a signal must not end this process, or the turn would be left open.
  for (const signal of FORWARDED_SIGNALS) process.on(signal, pass);
  try {
    const { session, isNew, prompt = command } = options;
    const begun = beginManualTurn(workspace, { prompt, agent: "run", session, isNew, owner: ownerOf(process.pid) });
    const output = new CommandOutput(config.limits.toolText);
    const { exitCode, outcome, message } = await execute(workspace, options, output, signals).catch(
      (error): Ending => ({ exitCode: 126, outcome: "failed", message: messageOf(error) }),
    );
    const ended = await endManualTurn(await reopened(workspace), {
      session: begun.session,
      turnId: begun.turnId,
      outcome,
      conversation: ({ secrets }) => ({
        ...conversationOf([
          {
            itemId: `${begun.turnId}:command`,
            kind: "tool",
            status: outcome,
            tool: { name: "shell", input: { command } },
            ...output.text(secrets.mask),
          },
        ]),
        error: message === undefined ? undefined : { code: "command_failed", message },
      }),
    });
    return { ...ended, failure: begun.failure ?? ended.failure, exitCode, outcome };
  } finally {
    for (const signal of FORWARDED_SIGNALS) process.off(signal, pass);
  }
}
