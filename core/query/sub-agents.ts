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

/** A sub-agent's whole conversation, with what it did during other turns. `name` is its number, its id or its call's. */
export function querySubAgent(journal: Journal, turn: TurnRecord, name: string): SubAgentJson {
  const logsOf = (record: TurnRecord) => transcriptIfAnySubAgent(journal.repository.objects, record)?.subAgents ?? [];
  const logs = logsOf(turn);
  const position = logs.findIndex(({ id, call }, at) => [String(at + 1), id, call].includes(name));
  const wanted = logs[position];
  if (!wanted)
    throw new UserError(
      "not_found",
      `Turn ${turn.number} has no recorded sub-agent ${name}.`,
      `\`mendcode show ${turn.number}\` and \`mendcode tree\` list the sub-agents with their numbers.`,
    );
  const parts = allTurns(journal).flatMap((record) => logsOf(record).filter(({ id }) => id === wanted.id));
  const [whole = wanted] = joinSubAgents(parts);
  return { session: journal.id, turn: turn.number, number: position + 1, ...whole };
}
