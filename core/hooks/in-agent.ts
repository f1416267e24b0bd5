/** Our commands, such as `/undo`, typed at an agent's prompt. They are answered by the hook, with no model call. */

import { findAdapter } from "../agents/registry";
import type { Recorder, Reply, Signal } from "../agents/shared/adapter";
import { asUserError } from "../base/errors";
import { memoryOf } from "../context/memory";
import { nameSession } from "../model/session-name";
import { hasLeftRunning, liveTurns } from "../model/state";
import { askToReopen } from "../resume/reopen";
import { rebuildConversation } from "../resume/resume";
import { nameTurns } from "../store/find-turn";
import { Journal } from "../store/journal";
import { agentBinding, bindingKey, currentSessionId } from "../store/local";
import { requireSession } from "../store/sessions";
import type { Workspace } from "../store/workspace";

/** Runs one of our own commands, and returns what it printed for people. */
export type RunCommand = (argv: readonly string[], directory: string) => { output: string; succeeded: boolean };

/** The command has taken effect, and has to be answered even if another process has taken the lock since. */
function unlessBusy(error: unknown): undefined {
  if (asUserError(error)?.code !== "busy") throw error;
}

const MAX_ANSWER_LINES = 200;
const MAX_LINE_LENGTH = 300;

/** An agent's screen has no pager. */
function shortened(output: string, argv: readonly string[]): string {
  if (argv[0] !== "diff") return output;
  const lines = output.split("\n");
  const shown = lines
    .slice(0, MAX_ANSWER_LINES)
    .map((line) => (line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH).toWellFormed()}…` : line));
  if (lines.length > shown.length)
    shown.push(`… and ${lines.length - shown.length} more lines. \`mendcode ${argv.join(" ")}\` shows all.`);
  return shown.join("\n");
}

const FORK_ADVICE = "This conversation stays as it is. To open a fork, run `mendcode resume FORK` in another terminal.";

/** The conversation is new, or is the agent's own fork, which is known as such only once it has had a turn. */
function inCurrentSession({ repository }: Workspace): string {
  const { state } = requireSession(repository, currentSessionId(repository) ?? "");
  return (
    `This conversation has no turn yet, so that was session ${nameSession(state)}.\n` +
    "If it is a fork, the model is not told. To set that right, quit and run: mendcode resume"
  );
}

export async function answerCommand(
  workspace: Workspace,
  { name }: Recorder,
  signal: Signal,
  argv: readonly string[],
  run: RunCommand,
): Promise<Reply> {
  const { repository, host } = workspace;
  const binding = agentBinding.read(repository, bindingKey(repository, name, signal.nativeId));
  const stored = () => binding && Journal.open(repository, binding.session);
  const before = stored()?.stored;
  const session = before ? ["--session", binding?.session ?? ""] : [];
  // A fork in this worktree would move the files under an agent that goes on in the parent.
  const isFork = argv[0] === "fork";
  const ran = run([...argv, ...session, ...(isFork ? ["--worktree"] : [])], repository.root);
  const output = shortened(ran.output, argv);
  if (isFork && ran.succeeded) return { answer: `${output}\n${FORK_ADVICE}` };
  if (argv[0] !== "undo" && argv[0] !== "redo") return { answer: output };
  if (!before && ran.succeeded) return { answer: `${output}\n${inCurrentSession(workspace)}` };
  const journal = stored();
  if (!binding || !journal || journal.stored === before) return { answer: output };

  const { takenBack, missed } = memoryOf(journal, binding);
  const undone = takenBack.filter((turn) => turn.undone);
  const redone = missed.filter(({ agent }) => agent === name);
  if (undone.length + redone.length === 0) return { answer: output };
  const adapter = findAdapter(name);
  if (!adapter) return { answer: `${output}\nThe model is told with your next prompt.` };
  const launcher = await adapter.launcher();
  const rewindBefore = redone.length === 0 ? undone.find(({ agent }) => agent === adapter.name)?.promptId : undefined;
  const named = nameTurns((undone.length > 0 ? undone : redone).map(({ number }) => number));
  if (rewindBefore && (await launcher.rewind?.(signal, rewindBefore, host.env))) {
    return { answer: `${output}\nThe conversation is being rewound too, so the model forgets ${named}.`, rewindBefore };
  }
  const forgets = `the model ${undone.length > 0 ? "forgets" : "has"} ${named}`;
  if (launcher.noteOnReopening) {
    const ending = [...liveTurns(journal), ...undone].some(hasLeftRunning)
      ? "\nThat ends any command still running in its background."
      : "";
    const answer = `${output}\n${adapter.title} is opened again, so ${forgets}.${ending}`;
    if (askToReopen(workspace, { session: journal.id, answer, permissionMode: signal.permissionMode }))
      return { answer };
  }
  const canReload = launcher.reloadsItself || launcher.reloadLine !== undefined;
  const rebuilt = canReload
    ? await rebuildConversation(workspace, journal, adapter, launcher, signal.cwd).catch(unlessBusy)
    : undefined;
  if (launcher.reloadsItself && rebuilt?.nativeId) {
    const answer = `${output}\nThe conversation is being reloaded, so ${forgets}.`;
    return { answer, reload: { nativeId: rebuilt.nativeId, log: rebuilt.log } };
  }
  const line =
    rebuilt?.nativeId &&
    launcher.reloadLine?.({ nativeId: rebuilt.nativeId, log: rebuilt.log, isEmpty: journal.state.last === 0 });
  const state =
    undone.length > 0
      ? `The model still remembers ${named}. To make it forget`
      : `The model no longer has ${named}. To bring that back whole`;
  const isLatest = (journal.turn(journal.state.last)?.agent ?? name) === name;
  const how = line ? `type:\n  ${line}` : `quit and run: mendcode resume${isLatest ? "" : ` --agent ${name}`}`;
  return { answer: `${output}\n${state}, ${how}\nIf you just carry on, it is told with your next prompt.` };
}
