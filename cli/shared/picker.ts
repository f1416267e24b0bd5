/** Asks for a session or a turn that the command line left out. The screen is loaded only when it is shown. */

import { isEmpty } from "../../core/query/settle-rules";
import { repairAndOpen } from "../../core/record/open-session";
import { findTurn } from "../../core/store/find-turn";
import { currentSessionId } from "../../core/store/local";
import { listSessions } from "../../core/store/sessions";
import type { Workspace } from "../../core/store/workspace";
import type { Environment } from "../../git/base/environment";
import { Declined } from "../framework/declined";
import type { Row } from "../screen/rows";
import type { Purpose } from "../screen/screen";
import type { Ui } from "../terminal/ui";

export async function hasScreen(ui: Ui, env: Environment): Promise<boolean> {
  return env.TERM !== "dumb" && (await ui.canPrompt());
}

async function pick(workspace: Workspace, purpose: Purpose): Promise<Row> {
  const { Interrupted, Screen } = await import("../screen/screen");
  using screen = new Screen(workspace, purpose);
  const row = await screen.choose().catch((error) => {
    if (!(error instanceof Interrupted)) throw error;
  });
  if (row) return row;
  throw new Declined("Cancelled. Nothing was changed.");
}

/** Undefined, without asking, if there is no session but the current one. */
export async function pickSession(workspace: Workspace, title: string, verb: string): Promise<string | undefined> {
  const session = currentSessionId(workspace.repository);
  if (listSessions(workspace.repository).sessions.every(({ id, state }) => id === session || isEmpty(state)))
    return undefined;
  return (await pick(workspace, { title, verb, session, filter: "sessions" })).journal.id;
}

/** One of a session's turns, undone ones included. */
export async function pickTurn(
  workspace: Workspace,
  name: string | undefined,
  title: string,
  verb: string,
): Promise<{ session: string; turn: string }> {
  const journal = repairAndOpen(workspace, name);
  // This refuses a session that has none.
  if (journal.state.nextNumber === 1) findTurn(journal, undefined);
  const { number } = await pick(workspace, { title, verb, session: journal.id, filter: "all", isTurnsOnly: true });
  return { session: journal.id, turn: String(number) };
}
