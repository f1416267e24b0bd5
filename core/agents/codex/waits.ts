/**
 * Codex signals a permission question, but not its answer. An approved command shows as a process, and a finished or
 * declined call as a row in the log. A question of the model's own is a call in the log that has no output yet.
 */
import { childrenSince } from "../../base/processes";
import type { AskedQuestion, Wait } from "../../model/presence";
import { countOf, type Fields, fieldsOf, listOf, stringOf } from "../shared/fields";
import { recentRows, timeOf } from "../shared/recent-rows";
import { subjectOf } from "../shared/subject";
import { callsAskedAbout, type WaitFinding, type WaitQuery, waitOn } from "../shared/waits";
import { runIn } from "./call-runs";

const SHELL_TOOL = "Bash";
/** A command that needs no permission has started within this time of the question about one beside it. */
const SIBLING_START_MS = 1000;

function modelsQuestion(rows: readonly Fields[]): Wait | undefined {
  const row = rows.findLast(({ payload }) => fieldsOf(payload).name === "request_user_input");
  const { call_id: id, arguments: json } = fieldsOf(row?.payload);
  const isOutput = ({ call_id, output }: Fields) => call_id === id && output !== undefined;
  if (!row || rows.some(({ payload }) => isOutput(fieldsOf(payload)))) return undefined;
  const [input] = Bun.JSONL.parseChunk(stringOf(json) ?? "").values;
  return { kind: "answer", subject: subjectOf(input), since: timeOf(row) ?? 0 };
}

/**
 * Each process is one of the `unasked` commands, which need no permission, or else the answer to the oldest open
 * question about a command. Returns the questions that are left.
 */
function afterStarts(questions: readonly AskedQuestion[], starts: readonly number[], unasked: number) {
  let open = questions;
  let siblings = unasked;
  let answeredAt: number | undefined;
  for (const start of starts) {
    const asked = open.find(({ tool, since }) => tool === SHELL_TOOL && since < start);
    if (!asked || (siblings > 0 && start - asked.since < SIBLING_START_MS)) siblings--;
    else {
      open = open.filter((question) => question !== asked);
      answeredAt = start;
    }
  }
  return { open, answeredAt };
}

/** `rows` are the newest of the turn, and `starts` the birth times of the thread's running commands, if those can be seen. */
export function waitIn(
  rows: readonly Fields[],
  { questions, calls }: Pick<WaitQuery, "questions" | "calls">,
  starts: readonly number[] | undefined,
): WaitFinding {
  const completions = rows.map(({ payload }) => fieldsOf(payload)).filter(({ type }) => type === "item_completed");
  const unfinished = calls.filter((call) => {
    const { phase, goesOn } = runIn(rows, call, "open", 0) ?? {};
    return !phase && !goesOn && !completions.some(({ item }) => fieldsOf(item).id === call.id);
  });
  const hasEnded = ({ subject, since }: AskedQuestion) =>
    completions.some(
      ({ item, completed_at_ms }) =>
        countOf(completed_at_ms) > since && subject && listOf(fieldsOf(item).command).includes(subject),
    );
  const undecided = questions.filter((it) => !hasEnded(it) && callsAskedAbout(it, unfinished).length > 0);
  const commands = unfinished.filter(({ isCommand }) => isCommand).length;
  const unasked = commands - undecided.filter(({ tool }) => tool === SHELL_TOOL).length;
  const { open, answeredAt } = afterStarts(undecided, starts ?? [], unasked);
  const [asked] = open;
  const wait = asked ? waitOn(asked, callsAskedAbout(asked, unfinished), starts !== undefined) : modelsQuestion(rows);
  return { wait, answeredAt };
}

export function readWait(query: WaitQuery): WaitFinding {
  const { questions, calls, nativeId, log, cursor, agent } = query;
  const announced = questions.flatMap((it) => callsAskedAbout(it, calls)).map(({ announcedAt = 0 }) => announcedAt);
  const started = agent && announced.length > 0 ? childrenSince(agent, Math.min(...announced)) : undefined;
  // One daemon runs the threads of every Codex screen.
  const marks = [nativeId, ...calls.flatMap(({ actor }) => actor ?? [])].map((thread) => `CODEX_THREAD_ID=${thread}`);
  const own = started?.filter(({ environment }) => marks.some((mark) => environment.includes(mark)));
  return waitIn(
    recentRows(log, cursor),
    query,
    own?.map(({ bornBy }) => bornBy),
  );
}
