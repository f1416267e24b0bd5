/** Claude Code's status file says whether it waits, whatever for. Its log and our hook only add what it asks about. */
import type { AskedQuestion, Question } from "../../model/presence";
import { type Fields, fieldsOf, listOf, stringOf } from "../shared/fields";
import { recentRows } from "../shared/recent-rows";
import { subjectOf } from "../shared/subject";
import { callsAskedAbout, type WaitFinding, type WaitQuery } from "../shared/waits";
import { runOf } from "./call-runs";
import { type Status, statusOf } from "./presence";

/** The calls that have neither started nor got a result, oldest first. */
function unstartedCalls(rows: readonly Fields[]): Fields[] {
  const blocks = rows.flatMap(({ message }) => listOf(fieldsOf(message).content).map(fieldsOf));
  const begun = new Set([...rows.map(({ toolUseId }) => toolUseId), ...blocks.map(({ tool_use_id }) => tool_use_id)]);
  return blocks.filter(({ type, id }) => type === "tool_use" && !begun.has(id));
}

/** `noted` is the newest question from our hook whose call has not started. `rows` are the newest of the turn. */
export function questionIn(rows: readonly Fields[], { waitingFor }: Status, noted: Question | undefined): Question {
  const unstarted = unstartedCalls(rows);
  const named = (tool: string) => unstarted.find(({ name }) => name === tool);
  const asking = named("AskUserQuestion");
  if (waitingFor === "input needed" && asking) return { kind: "answer", subject: subjectOf(asking.input) };
  if (unstarted[0]?.name === "ExitPlanMode") return { kind: "plan" };
  // An MCP server's elicitation, or a dialog of Claude Code's own.
  if (!/permission|request/.test(waitingFor ?? "permission")) return { kind: "answer" };
  // A tool that only reads fires no hook. Those of one reply run side by side, so among several any may be the one.
  const [only] = unstarted.length === 1 ? unstarted : [];
  return noted ?? { kind: "permission", tool: stringOf(only?.name), subject: subjectOf(only?.input) };
}

export function readWait({ questions, calls, log, cursor, agent }: WaitQuery): WaitFinding {
  const status = agent && log ? statusOf(log, agent.pid) : undefined;
  if (status && status.status !== "waiting") return {};
  const runs = new Map(calls.map((call) => [call, runOf(call, { moment: "open", log, cursor })]));
  const unstarted = calls.filter((call) => !runs.get(call) || runs.get(call)?.phase === "waiting");
  const isOpen = (question: AskedQuestion) => callsAskedAbout(question, unstarted).length > 0;
  const noted = questions.findLast(isOpen);
  if (status) return { wait: { ...questionIn(recentRows(log, cursor), status, noted), since: status.statusUpdatedAt } };
  if (!noted) return {};
  // Without the status file only the log is left, and that is sure only in a turn in which it has shown a call's start.
  const isSure = callsAskedAbout(noted, unstarted).some((call) => runs.get(call));
  return { wait: isSure ? noted : { ...noted, mayBeAnswered: true } };
}
