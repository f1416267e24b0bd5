/** One turn of an agent without its screen: its prompt, its events, the messages that join it, and its end. */
import type { AgentAdapter } from "../../agents/shared/adapter";
import type { Headless, HeadlessEvent, HeadlessStart } from "../../agents/shared/headless";
import { SENDING_VARIABLE } from "../../base/variables";
import { type Conversation, conversationOf } from "../../model/conversation";
import type { UserMessage } from "../../model/messages";
import type { Outcome, Transcript } from "../../model/transcript";
import { POLL_MS } from "../../store/queue-state";
import { type AgentExit, spawnAgent } from "../shared/agent-process";
import type { DrivenTurn } from "../shared/driver";
import { headlessPrompt, withMessages } from "../shared/messages";
import { scratchFolder } from "../shared/orphans";
import { addLiveOutput } from "../shared/streamed";

/** How long an interrupted agent has to put its log in order. */
const GRACE_MS = 3000;

export interface Run {
  /** Undefined if the agent exited with status 0, but did not say how the turn ended. */
  outcome?: Outcome;
  error: NonNullable<Transcript["error"]>;
  streamed: Conversation;
  steered: UserMessage[];
}

function outcomeOfExit(exit: AgentExit, wasCancelled: boolean): Outcome | undefined {
  if (wasCancelled || exit.wasSignalled) return "interrupted";
  return exit.code === 0 ? undefined : "failed";
}

export async function runProcess(
  turn: DrivenTurn,
  { program, title }: AgentAdapter,
  headless: Headless,
  { preface, ...given }: Pick<HeadlessStart, "args" | "unapprovedHooks"> & { preface?: string },
): Promise<Run> {
  const { repository, host } = turn.workspace;
  const folder = scratchFolder(host.env, host.env[SENDING_VARIABLE] ?? "");
  const { texts, files } = headlessPrompt(turn.messages, folder);
  const start: HeadlessStart = {
    ...given,
    place: { directory: repository.root, env: host.env },
    model: turn.model,
    texts: preface ? [preface, ...texts] : texts,
    files,
  };
  const { args, input, env: added } = headless.start(start);
  const streamed = conversationOf();
  const steered: UserMessage[] = [];
  const checkpoint = () => turn.checkpoint(withMessages(streamed, turn.messages, steered, undefined));
  const openCalls = new Set<string>();
  let ending: Extract<HeadlessEvent, { type: "ended" }> | undefined;

  const read = headless.reader(start);
  const argv = [Bun.which(program, { PATH: host.env.PATH ?? "" }) ?? program, ...args];
  const agent = spawnAgent(argv, repository.root, { ...host.env, ...added }, (line) => read(line).forEach(handle));

  // Steers only while a tool call is open. The agent is then sure to read its input before it next asks the model.
  function steer() {
    if (!headless.steer || !agent.isListening || openCalls.size === 0) return;
    for (const message of turn.takeSteered()) {
      agent.write(headless.steer(headlessPrompt([message], folder)));
      steered.push(message);
    }
  }
  function handle(event: HeadlessEvent) {
    if (event.type === "answer") return agent.write(event.line);
    if (event.type === "ended") agent.closeInput();
    if (turn.signal.aborted) return;
    // Work after an end means that the agent has gone on, with a message that came late or after an error.
    if (event.type !== "notice") ending = event.type === "ended" ? event : undefined;
    if (event.type === "ended") return;
    addLiveOutput(streamed.items, event);
    turn.report(event);
    if (event.type === "call") {
      openCalls.add(event.id);
      checkpoint();
      steer();
    } else if (event.type === "result" && openCalls.delete(event.id)) {
      checkpoint();
      if (openCalls.size === 0) turn.confirmSteered();
    }
  }
  function interrupt() {
    if (headless.interrupt && agent.isListening) agent.write(headless.interrupt);
    else agent.group.signal("SIGINT");
    agent.closeInput();
    agent.group.signalAfter(GRACE_MS, "SIGKILL");
  }

  agent.write(input);
  if (!headless.steer && !headless.converses) agent.closeInput();
  checkpoint();
  turn.signal.addEventListener("abort", interrupt);
  const steering = setInterval(steer, POLL_MS);
  const exit = await agent.exited.finally(() => {
    clearInterval(steering);
    agent.group.cancelSignals();
    turn.signal.removeEventListener("abort", interrupt);
  });
  const error = ending?.error
    ? { code: "api_error", message: ending.error }
    : { code: "agent_failed", message: `${title} ${exit.description}` };
  const outcome = ending?.outcome ?? outcomeOfExit(exit, turn.signal.aborted);
  return { outcome, error, streamed, steered };
}
