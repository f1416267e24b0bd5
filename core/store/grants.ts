/** The sessions that the user has opened to another by mentioning them. Local state, so no fetch or import brings any. */

import * as is from "../../git/base/schema";
import type { Journal } from "./journal";
import { LocalState } from "./local";
import type { LockedWorkspace } from "./workspace";

const Grant = is.object({ session: is.string(), turn: is.number(), turnId: is.string() });

/** By the id of the session that may read. */
const sessionGrants = new LocalState("grants", is.looseObject({ grants: is.array(Grant) }));

function grantsOf({ repository, id }: Journal) {
  return sessionGrants.read(repository, id)?.grants ?? [];
}

/** For the prompt of the turn that is running. */
export function grantAccess(workspace: LockedWorkspace, journal: Journal, sessions: readonly string[]): void {
  const { running } = journal.state;
  if (!running || sessions.length === 0) return;
  const added = sessions.map((session) => ({ session, turn: running.number, turnId: running.turnId }));
  sessionGrants.write(workspace, journal.id, { grants: [...grantsOf(journal), ...added] });
}

/** For a session whose only turn has been given another number. */
export function renumberGrants(workspace: LockedWorkspace, journal: Journal, turn: number): void {
  const grants = grantsOf(journal).map((grant) => ({ ...grant, turn }));
  if (grants.length > 0) sessionGrants.write(workspace, journal.id, { grants });
}

/** A grant holds while the turn that made it does, so undoing the prompt takes it back. */
export function grantedSessions(journal: Journal): string[] {
  return grantsOf(journal).flatMap(({ session, turn, turnId }) => {
    const record = journal.turn(turn);
    const holds = record
      ? record.turnId === turnId && !record.undone && !record.rewound
      : journal.state.running?.turnId === turnId;
    return holds ? [session] : [];
  });
}
