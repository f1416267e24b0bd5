import { UserError } from "../base/errors";
import type { TurnRecord } from "../model/state";
import { joinSubAgents } from "../model/sub-agents";
import type { SubAgentLog } from "../model/transcript";
import { allTurns } from "../store/find-turn";
import type { Journal } from "../store/journal";
import { transcriptIfAnySubAgent } from "../store/turn-commit";

/** What `show --sub-agent` prints with `--json`. */
export interface SubAgentJson extends SubAgentLog {
  session: string;
  turn: number;
  /** Its place among the turn's sub-agents, from 1. */
  number: number;
}

/** One of a turn's sub-agents. `name` is its number, its id or its call's. */
export function pickSubAgent(session: string, turn: number, logs: readonly SubAgentLog[], name: string): SubAgentJson {
  const position = logs.findIndex(({ id, call }, at) => [String(at + 1), id, call].includes(name));
  const wanted = logs[position];
  if (wanted) return { session, turn, number: position + 1, ...wanted };
  throw new UserError(
    "not_found",
    `Turn ${turn} has no recorded sub-agent ${name}.`,
    `\`mendcode show ${turn}\` and \`mendcode tree\` list the sub-agents with their numbers.`,
  );
}

/** A sub-agent's whole conversation, with what it did during other turns. */
export function querySubAgent(journal: Journal, turn: TurnRecord, name: string): SubAgentJson {
  const logsOf = (record: TurnRecord) => transcriptIfAnySubAgent(journal.repository.objects, record)?.subAgents ?? [];
  const wanted = pickSubAgent(journal.id, turn.number, logsOf(turn), name);
  const parts = allTurns(journal).flatMap((record) => logsOf(record).filter(({ id }) => id === wanted.id));
  const [whole] = joinSubAgents(parts);
  return { ...wanted, ...whole };
}
