import { userErrorOrThrow } from "../../core/base/errors";
import { nameSession } from "../../core/model/session-name";
import type { Workspace } from "../../core/store/workspace";
import type { Row } from "../screen/rows";
import { Interrupted, Screen } from "../screen/screen";
import { inert, type Ui } from "../terminal/ui";
import type { Actor } from "./run-command";

const INTERRUPTED_STATUS = 130;

/** Offers what can be done with a row. A refusal is shown, and the browser goes on. */
async function act(actor: Actor, row: Row): Promise<unknown> {
  const { screen } = actor;
  const choices = (await import("./actions")).actionsFor(row, screen.current);
  const title = row.kind === "turn" ? `Turn ${row.number}` : `Session ${nameSession(row.journal.state)}`;
  const answer = await screen.ask({ title, choices });
  try {
    return await choices.find(({ key }) => key === answer)?.run(actor, row);
  } catch (error) {
    const refusal = userErrorOrThrow(error);
    const body = [inert(refusal.message), "", screen.theme.dim(inert(refusal.hint))];
    return screen.ask({ title: "Not done", isProblem: true, body });
  }
}

/** Returns the exit status. */
export async function browse(workspace: Workspace, ui: Ui, session: string | undefined): Promise<number> {
  const log: string[] = [];
  try {
    using screen = new Screen(workspace, { title: "mendcode", session });
    for (let row = await screen.choose(); row; row = await screen.choose()) {
      const status = await act({ host: workspace.host, screen, log }, row);
      if (typeof status === "number") return status;
    }
    return 0;
  } catch (error) {
    if (error instanceof Interrupted) return INTERRUPTED_STATUS;
    throw error;
  } finally {
    for (const done of log) ui.print(done);
  }
}
