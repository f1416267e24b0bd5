/** Makes any turns' own changes again, as a new turn of this session. */
import type { Plan } from "../../git/restore/plan";
import { UserError } from "../base/errors";
import { markedChanges, protectedStepsIn } from "../changes/protected";
import { ANY_PATH, joinChangeSets, joined, ownPathsIn, turnChangeSet } from "../changes/turn-changes";
import { titleOf } from "../model/state";
import { requireIdle } from "../record/abandoned";
import { writeSession } from "../record/open-session";
import { findTurns, nameTurns } from "../store/find-turn";
import { findSessionId, requireSession } from "../store/sessions";
import { requireShown } from "../store/shown";
import { readPrompt } from "../store/turn-commit";
import type { Workspace } from "../store/workspace";
import { moveAsTurn, requireSnapshot, type TurnRequest } from "./move-as-turn";
import type { MoveOptions } from "./move-files";
import { withProtected } from "./protected-moves";
import { FORCE_HINT } from "./refusal";
import type { Report } from "./report";

export interface ApplyOptions extends MoveOptions {
  session?: string;
  /** The session that has the turns. By default, the same. */
  from?: string;
  range: string;
}

export function applyTurns(workspace: Workspace, options: ApplyOptions): Report & { turn: number } {
  const { repository } = workspace;
  return writeSession(workspace, options.session, (journal, runningTurns) => {
    requireIdle(runningTurns, journal);
    requireShown(repository, journal.state);
    const source =
      options.from === undefined ? journal : requireSession(repository, findSessionId(repository, options.from));
    const turns = findTurns(source, options.range);
    const named = nameTurns(turns.map(({ number }) => number));
    // The whole of each turn, also of one that is partly undone.
    const whole = { toCall: undefined };
    const selection = { direction: "forward", keepUnknown: options.keepUnknown, among: turns, ...whole } as const;
    const captured = joinChangeSets(turns.map((turn) => turnChangeSet(repository, turn, selection)));
    const changes = [...Map.groupBy(captured.changes, ({ path }) => path).values()].flatMap(joined);
    const unrecorded = turns.some(({ spans }) => !spans[0].hasSnapshot);
    const leftBehind = [...ownPathsIn(captured.skipped), ...(unrecorded ? [ANY_PATH] : [])];
    const steps = turns.flatMap((turn) => protectedStepsIn(repository, turn)).map(markedChanges);
    const elsewhere = source.id === journal.id ? "" : ` --from ${source.id}`;
    const again = `mendcode apply ${turns[0].number}..${turns.at(-1)?.number}${elsewhere} --ignored`;
    const changeSet = withProtected(
      workspace,
      { ...captured, changes, leftBehind },
      { steps, isRedo: true, again },
      options,
    );
    const check = ({ writes }: Plan) => {
      if (writes.length > 0) return;
      const why = changeSet.changes.length > 0 ? "The files have those changes already." : "No change is recorded.";
      const hint = changeSet.protectedLeft?.length
        ? `\`${again}\` takes the protected files.`
        : `\`mendcode show ${options.range} -s ${source.id}\` shows what happened.`;
      throw new UserError("not_found", `There is nothing to apply of ${named}. ${why}`, hint);
    };
    const of = elsewhere ? ` of "${titleOf(source.state)}"` : "";
    const prompts = turns.map((turn) => readPrompt(source, turn));
    const request: TurnRequest = {
      kind: "merge",
      prompt: `Apply ${named}${of}: ${prompts.join("\n\n")}`,
      reason: `applying of ${named}`,
      conflict: (paths) => ({
        message: `The changes of ${named} collide with other changes to ${paths}.`,
        hint: `Apply the turns before too, if they build on those. ${FORCE_HINT}.`,
      }),
      changeSet,
      journal,
      check,
      prepare: () => requireSnapshot(runningTurns),
    };
    const turn = journal.state.nextNumber;
    const moved = moveAsTurn(runningTurns, request, { ...options, onConflict: options.onConflict ?? "merge" });
    return {
      ...moved,
      session: journal.id,
      turns,
      turn,
      prompt: prompts[0] ?? "",
      canRedo: journal.state.redo.length > 0,
    };
  });
}
