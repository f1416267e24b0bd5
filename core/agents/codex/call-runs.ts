/**
 * How a call really ran, from Codex's log. No hook fires for a call that is declined or blocked, nor for a command that
 * returns to the model while it goes on. The model calls a tool either directly, and the log then has the hook's id
 * for the call, or from a script, and only the call's `item_completed` row has it.
 */
import type { Call, CallRun } from "../../model/calls";
import type { RunQuery } from "../shared/adapter";
import { countOf, type Fields, fieldsOf, listOf, stringOf } from "../shared/fields";
import { recentRows, timeOf } from "../shared/recent-rows";

/** A command's `duration` misses its first moments: files were written up to 120 ms before it, on a busy machine. */
const DURATION_MARGIN_MS = 1000;
/** A call's after hook comes well within this time, unless Codex holds it back for another call's question. */
const HOOK_DELAY_MS = 3000;
/** A command that has been over for this long, and is still open beside another, is taken to be held back. */
const HELD_MS = 500;
/** A command that was over this soon had ended before the user could read a question and turn to the files. */
const BRIEF_MS = 1500;
const NEVER_RAN = /^(?:apply_patch verification failed|(?:Command|Tool call) blocked by PreToolUse hook)/;

/** A call that the model made, to a tool or as a script. */
interface Request {
  id: unknown;
  at: number;
  isScript: boolean;
  input: string;
  /** It does nothing but ask after running commands. */
  isPoll: boolean;
  output?: { at: number; text: string };
}

function textOf(output: unknown): string {
  const parts = listOf(output).map((part) => stringOf(fieldsOf(part).text));
  return stringOf(output) ?? parts.join("");
}

function requestsIn(rows: readonly Fields[]): Request[] {
  const requests = new Map<unknown, Request>();
  for (const row of rows) {
    const { type, call_id: id, name, input: script, arguments: json, output } = fieldsOf(row.payload);
    const at = timeOf(row) ?? 0;
    const known = requests.get(id);
    if (known && output !== undefined) known.output = { at, text: textOf(output) };
    if (type !== "function_call" && type !== "custom_tool_call") continue;
    const input = stringOf(script ?? json) ?? "";
    const isScript = name === "exec";
    const tools = isScript ? Array.from(input.matchAll(/\btools\.(\w+)/g), ([, tool]) => tool) : [name];
    const isPoll = tools.length > 0 && tools.every((tool) => tool === "write_stdin");
    requests.set(id, { id, at, isScript, input, isPoll });
  }
  return [...requests.values()];
}

/** Undefined if several scripts were running when the call was announced. */
function requestOf(requests: readonly Request[], { id, announcedAt = 0 }: Call): Request | undefined {
  const scripts = requests.filter(
    ({ isScript, at, output }) => isScript && at <= announcedAt && (!output || output.at > announcedAt),
  );
  return requests.find((request) => request.id === id) ?? (scripts.length === 1 ? scripts[0] : undefined);
}

/**
 * When the model turned away from a command that was still running. For as long as it only polls the command, that
 * is in the foreground.
 */
function leftAt(requests: readonly Request[], own: Request, isTurnOver: boolean): number | undefined {
  const { output, isScript } = own;
  if (!output) return undefined;
  const [header = ""] = output.text.split("\nOutput:");
  const hasReturned = isScript ? /^Script (?:completed|failed)/.test(header) : header.includes("Process running");
  if (!hasReturned) return undefined;
  const session = /session(?: ID |_id":)(\d+)/.exec(output.text)?.[1] ?? "";
  let lastSeenAt = output.at;
  for (const request of requests.filter(({ at }) => at >= output.at)) {
    if (!request.isPoll || !request.input.includes(session)) return lastSeenAt;
    lastSeenAt = request.output?.at ?? Number.POSITIVE_INFINITY;
  }
  return isTurnOver && Number.isFinite(lastSeenAt) ? lastSeenAt : undefined;
}

/** A time by which a command had started. `completion` is the payload of its `item_completed` row. */
function runningAt(completion: Fields): number | undefined {
  const { duration } = fieldsOf(completion.item);
  if (!duration) return undefined;
  const { secs, nanos } = fieldsOf(duration);
  return Math.floor(countOf(completion.completed_at_ms) - countOf(secs) * 1000 - countOf(nanos) / 1e6);
}

/** When the wait for a call's permission ended, if it had a noticeable one. `started_at_ms` is from before that. */
function answeredAt(completion: Fields): number | undefined {
  const { status, type } = fieldsOf(completion.item);
  const takesNoTime = status === "declined" || type === "FileChange";
  const at = takesNoTime ? countOf(completion.completed_at_ms) : runningAt(completion);
  return at !== undefined && at - DURATION_MARGIN_MS > (countOf(completion.started_at_ms) || at) ? at : undefined;
}

function startOf(completion: Fields, call: Call): number | undefined {
  if (runningAt(completion) === undefined) return undefined;
  const answered = answeredAt(completion);
  return answered === undefined ? call.announcedAt : answered - DURATION_MARGIN_MS;
}

/**
 * What is known of a command that ran while another call's question was open, and so while the user was free to edit.
 * Its hook is held back until the answer. If it is quick, so is its logged end, and only the watcher saw the real one.
 */
function runBesideQuestion(completion: Fields, completions: readonly Fields[], call: Call, now: number): CallRun {
  const start = runningAt(completion);
  if (start === undefined) return {};
  const loggedEnd = countOf(completion.completed_at_ms);
  const answers = completions
    .filter((other) => other !== completion && countOf(other.started_at_ms) < loggedEnd)
    .flatMap((other) => answeredAt(other) ?? []);
  const lastAnswer = Math.max(0, ...answers);
  const endedBy = call.idleAt?.find((at) => at > start) ?? (loggedEnd < lastAnswer ? loggedEnd : undefined);
  if (endedBy !== undefined && endedBy - start < BRIEF_MS) return { endedBy };
  // The log shows an approval only once the approved call has ended.
  if (endedBy !== undefined && now - endedBy > HELD_MS) return { endedBy, unsure: { from: start, to: endedBy } };
  return { endedBy, unsure: lastAnswer - start < BRIEF_MS ? undefined : { from: start, to: lastAnswer } };
}

/** Under any other policy Codex may run a command in its sandbox first, and ask once that has failed. */
function asksBeforeRunning(rows: readonly Fields[]): boolean {
  const policy = fieldsOf(rows.findLast(({ type }) => type === "turn_context")?.payload).approval_policy;
  return policy === undefined || policy === "on-request" || policy === "untrusted" || policy === "never";
}

/** `rows` are the newest of the turn. */
export function runIn(
  rows: readonly Fields[],
  call: Call,
  moment: RunQuery["moment"],
  now: number,
): CallRun | undefined {
  const requests = requestsIn(rows);
  // The poll that sees a command exit fires its after hook, even if an earlier turn started it.
  if (call.announcedAt === undefined)
    return call.isCommand && requests.at(-1)?.input.match(/write_stdin|"session_id"/)
      ? { phase: "unreported" }
      : undefined;

  const completions = rows.map(({ payload }) => fieldsOf(payload)).filter(({ type }) => type === "item_completed");
  const completion = completions.findLast(({ item }) => fieldsOf(item).id === call.id);
  const isTimed = asksBeforeRunning(rows);
  if (fieldsOf(completion?.item).status === "declined") return isTimed ? { phase: "denied" } : undefined;
  const own = requestOf(requests, call);
  const text = own?.output?.text ?? "";
  const wasRefused = own?.isScript ? call.paths && text.includes("verification failed") : NEVER_RAN.test(text);
  if (wasRefused && !completion && moment !== "ended") return { phase: "denied" };

  const left = own && call.isCommand ? leftAt(requests, own, moment !== "open" && moment !== "ended") : undefined;
  const backgroundSince = call.backgroundSince ?? left;
  if (!completion && backgroundSince !== undefined) return { backgroundSince, goesOn: true };
  // Without its request, these rows might not show its end either. It then counts as running, and never as waiting.
  if (!completion) return moment === "open" && !own ? {} : undefined;
  const startedAt = isTimed ? startOf(completion, call) : undefined;
  const endedAt = countOf(completion.completed_at_ms) || now;
  // A call that is long over stays open until its hook comes, but has no sure claim on what changed since.
  const overSince = now - endedAt > HOOK_DELAY_MS ? endedAt : undefined;
  const outlivedCall = backgroundSince !== undefined && backgroundSince < endedAt;
  if (outlivedCall) return { startedAt, backgroundSince };
  return { startedAt, backgroundSince: overSince, ...runBesideQuestion(completion, completions, call, now) };
}

export function runOf(call: Call, { moment, log, cursor, at = Date.now() }: RunQuery): CallRun | undefined {
  // A sub-agent's calls are in a log of its own.
  return runIn(call.actor ? [] : recentRows(log, cursor), call, moment, at);
}
