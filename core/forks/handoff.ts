import { UserError } from "../base/errors";
import { type Handover, handoverOf } from "../context/briefing";
import type { UserMessage } from "../model/messages";
import { liveTurns } from "../model/state";
import { writeSession } from "../record/open-session";
import { saveDraft } from "../store/draft";
import type { Workspace } from "../store/workspace";
import { fork } from "./fork";

export interface Handoff extends Handover {
  session: string;
  parent: string;
  draft: string;
}

/** A child session for a new goal. Its agent starts afresh, knowing the parent's turns by a digest alone. */
export function handoff(workspace: Workspace, goal: UserMessage, name: string | undefined): Handoff {
  if (goal.text.trim() === "")
    throw new UserError("invalid_input", "The goal is empty.", "Say what the new session is for.");
  const { session, parent } = fork(workspace, { session: name, title: goal.text, isHandoff: true });
  return writeSession(workspace, session, (journal, _, writer) => {
    const draft = saveDraft(writer, session, goal).text;
    const turns = [...liveTurns(journal)].reverse().filter(({ rewound }) => !rewound);
    return { session, parent, draft, ...handoverOf(workspace, journal, turns) };
  });
}
