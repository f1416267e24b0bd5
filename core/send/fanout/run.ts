import { asUserError, messageOf } from "../../base/errors";
import type { Contender } from "../../query/compare";
import { pricedContender } from "../../query/compare";
import type { TurnSummary } from "../../query/turn-summary";
import { requireSession } from "../../store/sessions";
import { redeem } from "../send";
import type { Observer } from "../turn";
import type { Attempt } from "./set-up";

export interface AttemptResult extends Omit<TurnSummary, "turn" | "usage">, Pick<Attempt, "label" | "fork"> {
  directory: string;
  /** Null if no turn began. */
  turn: number | null;
  /** What `compare` would report for this fork. */
  contender: Contender;
}

/** Whatever goes wrong is this attempt's result, so that the others go on. */
export async function runAttempt(
  { label, agent, model, fork, ticket }: Attempt,
  observer: Observer,
): Promise<AttemptResult> {
  const { session, workspace } = ticket;
  const { repository } = workspace;
  const ending = await redeem(ticket, observer).then(
    ({ answer }) => answer ?? { outcome: "cancelled" as const },
    (error) => ({
      outcome: "failed" as const,
      error: { code: asUserError(error)?.code ?? "internal", message: messageOf(error) },
    }),
  );
  const contender = await pricedContender(requireSession(repository, session), []);
  return { session, label, agent, model, directory: repository.root, turn: null, text: "", ...ending, contender, fork };
}
