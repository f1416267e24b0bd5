/**
 * Gemini CLI signals a question, but not its answer. It starts none of a reply's parallel calls until all of their
 * questions are answered, so any sign of work after the newest question ends the wait.
 */
import { childrenSince, type StartedProcess } from "../../base/processes";
import type { Question } from "../../model/presence";
import { subjectOf } from "../shared/subject";
import { callsAskedAbout, type WaitFinding, type WaitQuery, waitOn } from "../shared/waits";
import { newestExchange } from "./log";
import type { Message } from "./rows";

const ASKING_WITHOUT_HOOKS: Record<string, Question["kind"]> = {
  ask_user: "answer",
  web_fetch: "permission",
  activate_skill: "permission",
  enter_plan_mode: "permission",
};

/** A shell command, or our hook after one, which covers the time until that hook has recorded the call's end. */
function isWork({ environment, argv }: StartedProcess): boolean {
  return environment.includes("GEMINI_CLI=1") || argv[1] === "hook";
}

/** `reply` is the model's newest, and `started` the agent's processes since the question, if those can be seen. */
export function waitIn(
  reply: Message | undefined,
  { questions, calls }: Pick<WaitQuery, "questions" | "calls">,
  started: readonly StartedProcess[] | undefined,
): WaitFinding {
  const question = questions.at(-1);
  const pending = reply?.toolCalls?.filter(({ status }) => status === "scheduled") ?? [];
  const repliedAt = Date.parse(String(reply?.timestamp));
  if (!question || pending.length === 0 || repliedAt > question.since) return {};
  const work = started?.find(isWork);
  if (work) return { answeredAt: work.bornBy };
  const asked = callsAskedAbout(question, calls).filter(({ paths }) => paths?.length !== 0);
  if (question.kind === "permission" && asked.length > 0)
    return { wait: waitOn(question, asked, started !== undefined) };
  // What is left is a tool that fires no hooks. The log has its result only once all calls of the reply have ended.
  const hookless = pending.find(({ name }) => ASKING_WITHOUT_HOOKS[name] === question.kind);
  const hasGoneOn = calls.some(({ announcedAt = 0 }) => announcedAt > question.since);
  if (question.tool || hasGoneOn || (question.kind === "permission" && !hookless)) return {};
  const wait = { ...question, subject: question.subject ?? subjectOf(hookless?.args) };
  const endsAtOnce = question.kind !== "permission" && pending.length === 1;
  return { wait: endsAtOnce ? wait : { ...wait, mayBeAnswered: true } };
}

export function readWait(query: WaitQuery): WaitFinding {
  const { questions, log, agent } = query;
  const newest = questions.at(-1);
  return newest && log ? waitIn(newestExchange(log), query, agent && childrenSince(agent, newest.since)) : {};
}
