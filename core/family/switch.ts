import type { Repository } from "../../git/repository";
import { UserError } from "../errors";
import { type FileReport, type Move, type MoveOptions, moveFiles } from "../history/move-files";
import { writeSession } from "../history/open-session";
import { homeElsewhere } from "../history/sessions";
import { joinMovements, type Movement, turnMovement } from "../history/turn-changes";
import { liveTurns, type TurnRecord } from "../model/state";
import { closeAbandonedTurns, requireIdle } from "../record/abandoned";
import type { Checkout } from "../record/checkout";
import type { Journal } from "../store/journal";
import { adoptSession, currentSessionId, sessionHome, worktreeState } from "../store/local";
import type { Workspace } from "../workspace";
import { areRelated } from "./family";

export interface Switch extends FileReport {
  session: string;
  previous?: string;
  /** False between unrelated sessions, where only the current session changes. */
  movesFiles: boolean;
}

/**
 * Back through one session's turns to the last that both have, then forward through the other's.
 *
 *   1 ── 2 ── 3 ── 4      from: 4 and 3 are reversed
 *        └─── 3'          to: 3' is applied
 */
function movementBetween(
  repository: Repository,
  from: Journal,
  to: Journal,
  keepUnknown: boolean | undefined,
): Pick<Move, "movement" | "turns"> {
  const [leaving, entering] = [[...liveTurns(from)].reverse(), [...liveTurns(to)].reverse()];
  const changes = ({ spans }: TurnRecord) => spans.filter(({ hasSnapshot }) => hasSnapshot).length;
  const isSame = (a: TurnRecord, b: TurnRecord | undefined) =>
    a.turnId === b?.turnId && a.part === b.part && changes(a) === changes(b);
  const differsAt = leaving.findIndex((turn, position) => !isSame(turn, entering[position]));
  const common = differsAt < 0 ? leaving.length : differsAt;
  const play =
    (direction: "back" | "forward") =>
    (turn: TurnRecord): Movement =>
      turnMovement(repository, turn, { direction, keepUnknown });
  const turns = leaving.slice(common).reverse();
  return {
    turns,
    movement: joinMovements([...turns.map(play("back")), ...entering.slice(common).map(play("forward"))]),
  };
}

/** The move that makes `target` this worktree's current session. */
export function planSwitch(
  checkout: Checkout,
  target: Journal,
  options: MoveOptions & { keepFiles?: boolean },
): Move & Pick<Switch, "previous" | "movesFiles"> {
  const { workspace } = checkout;
  const { repository } = workspace;
  const elsewhere = homeElsewhere(repository, target.id);
  if (elsewhere)
    throw new UserError(
      "invalid_input",
      `Session ${target.id} lives in another worktree: ${elsewhere}`,
      "Work on it there, or bring its work here with `mendcode merge`.",
    );
  closeAbandonedTurns(checkout);
  const current = checkout.open(currentSessionId(repository) ?? "");
  const movesFiles =
    current !== undefined && current !== target && !options.keepFiles && areRelated(current.head, target.head);
  if (movesFiles) for (const journal of [current, target]) requireIdle(checkout, journal);
  const { owner, log } = sessionHome.read(repository, target.id) ?? {};
  return {
    ...(movesFiles
      ? movementBetween(repository, current, target, options.keepUnknown)
      : { movement: joinMovements([]) }),
    reason: `switch to ${target.id}`,
    since: "the session",
    commitRef: worktreeState.ref(repository.worktreeKey),
    record: () => adoptSession(workspace, target.id, { owner, log }),
    previous: current?.id,
    movesFiles,
  };
}

export function switchSession(
  workspace: Workspace,
  name: string,
  options: MoveOptions & { keepFiles?: boolean },
): Switch {
  return writeSession(workspace, name, (target, checkout) => {
    const { previous, movesFiles, ...move } = planSwitch(checkout, target, options);
    return { ...moveFiles(checkout, move, options), session: target.id, previous, movesFiles };
  });
}
