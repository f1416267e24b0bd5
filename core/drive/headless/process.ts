/** An agent's process for one turn: its input, its lines of JSON, and its end. */
import type { AgentAdapter } from "../../agents/adapter";
import type { Headless, HeadlessEvent, HeadlessStart } from "../../agents/headless";
import { SENDING_VARIABLE } from "../../agents/hook";
import { type Outcome, preview, type Transcript } from "../../model/transcript";
import { type Conversation, conversationOf } from "../../record/conversation";
import { drain } from "../../record/drain";
import type { DrivenTurn, Message } from "../driver";
import { scratchFolder, signalProcess } from "../orphans";
import { addProgress } from "../streamed";
import { POLL_MS } from "../turn";
import { promptOf, withMessages } from "./messages";

/** How long an interrupted agent has to put its log in order. */
const GRACE_MS = 3000;
const KEPT_STDERR = 4000;

export interface Run {
  /** Undefined if the agent exited well, but did not say how the turn ended. */
  outcome?: Outcome;
  error: NonNullable<Transcript["error"]>;
  streamed: Conversation;
  steered: Message[];
}

/** Lines that are no JSON are passed over: a wrapper script or an extension may print anything. */
export function jsonLines(take: (value: unknown) => void): (chunk: Uint8Array) => void {
  const decoder = new TextDecoder();
  let pending = "";
  return (chunk) => {
    const [rest = "", ...lines] = decoder.decode(chunk, { stream: true }).split("\n");
    pending += rest;
    for (const next of lines) {
      for (const value of Bun.JSONL.parseChunk(pending).values) take(value);
      pending = next;
    }
  };
}

export async function runProcess(
  turn: DrivenTurn,
  { program, title }: AgentAdapter,
  headless: Headless,
  { preface, ...start }: Pick<HeadlessStart, "args" | "unapprovedHooks"> & { preface?: string },
): Promise<Run> {
  const { repository, host } = turn.workspace;
  const folder = scratchFolder(host.env, host.env[SENDING_VARIABLE] ?? "");
  const { texts, files } = promptOf(turn.messages, folder);
  const { args, input } = headless.start({
    ...start,
    model: turn.model,
    texts: preface ? [preface, ...texts] : texts,
    files,
  });
  // In a group of its own, so that Ctrl-C reaches it once, through us. Some agents take their folder from PWD.
  const child = Bun.spawn([Bun.which(program, { PATH: host.env.PATH ?? "" }) ?? program, ...args], {
    cwd: repository.root,
    env: { ...host.env, PWD: repository.root },
    stdio: ["pipe", "pipe", "pipe"],
    detached: true,
  });
  let isListening = true;
  /** An agent that has gone reads nothing, and its exit says why. */
  const tell = (action: () => unknown) => isListening && Promise.try(action).catch(() => undefined);
  const write = (text: string) => tell(() => Promise.all([child.stdin.write(text), child.stdin.flush()]));
  const closeInput = () => {
    tell(() => child.stdin.end());
    isListening = false;
  };
  const streamed = conversationOf();
  const steered: Message[] = [];
  const checkpoint = () => turn.checkpoint(withMessages(streamed, turn.messages, steered, undefined));
  const openCalls = new Set<string>();
  let ending: Extract<HeadlessEvent, { type: "ended" }> | undefined;

  // While a call is open, the agent is sure to look at its input before it next asks the model.
  const steer = () => {
    if (!headless.steer || !isListening || openCalls.size === 0) return;
    for (const message of turn.takeSteered()) {
      write(headless.steer(promptOf([message], folder)));
      steered.push(message);
    }
  };
  const handle = (event: HeadlessEvent) => {
    if (event.type === "answer") return write(event.line);
    if (event.type === "ended") closeInput();
    if (turn.signal.aborted) return;
    // Work after an end means that the agent has gone on, with a message that came late or after an error.
    if (event.type !== "notice") ending = event.type === "ended" ? event : undefined;
    if (event.type === "ended") return;
    addProgress(streamed.items, event);
    turn.report(event);
    if (event.type === "call") openCalls.add(event.id) && steer();
    if (event.type === "result") openCalls.delete(event.id) && checkpoint();
  };
  let killing: Timer | undefined;
  const interrupt = () => {
    if (headless.interrupt && isListening) write(headless.interrupt);
    else signalProcess(-child.pid, "SIGINT");
    closeInput();
    killing = setTimeout(() => signalProcess(-child.pid, "SIGKILL"), GRACE_MS);
  };

  write(input);
  if (!headless.steer) closeInput();
  checkpoint();
  const read = headless.reader();
  const takeOutput = jsonLines((line) => read(line).forEach(handle));
  let stderr = "";
  turn.signal.addEventListener("abort", interrupt);
  const steering = setInterval(steer, POLL_MS);
  try {
    await drain(child, [child.stdout, child.stderr], (chunk, position) => {
      if (position === 0) takeOutput(chunk);
      else stderr = (stderr + Buffer.from(chunk)).slice(-KEPT_STDERR);
    });
  } finally {
    clearInterval(steering);
    clearTimeout(killing);
    turn.signal.removeEventListener("abort", interrupt);
  }
  const exit = child.signalCode ? `was ended by ${child.signalCode}` : `exited with status ${child.exitCode}`;
  const said = preview(Bun.stripANSI(stderr).trimEnd().split("\n").slice(-4).join(" "), 600);
  const error = ending?.error
    ? { code: "api_error", message: ending.error }
    : { code: "agent_failed", message: `${title} ${exit}${said ? `: ${said}` : "."}` };
  const wasKilled = turn.signal.aborted || child.signalCode !== null;
  const outcome = ending?.outcome ?? (wasKilled ? "interrupted" : child.exitCode === 0 ? undefined : "failed");
  return { outcome, error, streamed, steered };
}
