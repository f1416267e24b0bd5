import { UserError } from "../../base/errors";
import { conversationOf } from "../../model/conversation";
import { liveTurns } from "../../model/state";
import { requireIdle } from "../../record/abandoned";
import { writeSession } from "../../record/open-session";
import { supplementTurn } from "../../record/turns";
import { redactText } from "../../secrets/redact";
import type { Workspace } from "../../store/workspace";
import { pastEntries, summaryIdOf, tokensOf, visibleEntries } from "./history";
import { chooseModel } from "./models";
import { type RequestOptions, refuseOnFailure } from "./request";
import { summarise } from "./summary";

export interface Compaction {
  session: string;
  /** The newest turn that the summary covers. The summary is stored with that turn. */
  turn: number;
  summary: string;
  /** Estimated sizes of the history. */
  tokens: { before: number; after: number };
}

/** Puts a summary in place of the session's conversation, for the built-in engine's later turns. */
export async function compact(
  workspace: Workspace,
  name: string | undefined,
  { model: chosen, ...options }: { model?: string } & RequestOptions,
): Promise<Compaction> {
  const { config } = workspace;
  const { contextTokens, summaries } = config.engine;
  if (!summaries)
    throw new UserError(
      "unsupported",
      "Summaries are turned off.",
      "Remove engine.summaries from your user config, or start afresh with `mendcode handoff`.",
    );
  const idle = writeSession(workspace, name, (journal, runningTurns) => {
    requireIdle(runningTurns, journal);
    return journal;
  });
  const session = idle.id;
  const entries = pastEntries(idle, config);
  const visible = visibleEntries(entries, contextTokens);
  if (visible.length < 2 && !visible[0]?.turn)
    throw new UserError("nothing_new", `Session ${session} has nothing to compact.`, "Send a prompt first.");
  const model = chooseModel(workspace, chosen);
  const { item, usage } = await summarise(workspace, model, entries, options).catch(refuseOnFailure);
  return writeSession(workspace, session, (journal, runningTurns, writer) => {
    requireIdle(runningTurns, journal);
    const turn = liveTurns(journal).find(({ rewound }) => !rewound);
    if (!turn || summaryIdOf(pastEntries(journal, config)) !== item.itemId)
      throw new UserError("conflict", "The session changed while it was summarised.", "Run `mendcode compact` again.");
    supplementTurn(workspace, journal, turn, { ...conversationOf([item]), usage });
    journal.commit(writer);
    const tokens = { before: tokensOf(visible), after: tokensOf([{ item }]) };
    return { session, turn: turn.number, summary: redactText(item.text, journal.secrets.mask), tokens };
  });
}
