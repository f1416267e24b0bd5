/** The actions that keep a session in order, and touch no file. */

import { repairAndOpen } from "../../core/record/open-session";
import archive from "../commands/session/archive";
import { pinCommand } from "../commands/session/pin";
import rename from "../commands/session/rename";
import restore from "../commands/session/restore";
import tag from "../commands/session/tag";
import { openConfigured } from "../framework/command";
import { screenText } from "../render/wrap";
import type { Row } from "../screen/rows";
import { showTime } from "../terminal/text";
import { type Action, type Actor, perform } from "./run-command";

async function tagSession(actor: Actor, { journal }: Row): Promise<void> {
  const { tags = [], color } = journal.state;
  const input = [...tags, ...(color ? [`color:${color}`] : [])].join(" ");
  const body = ["Words, and color:NAME for a colour. No text takes them all off."];
  const text = await actor.screen.ask({ title: "Tag the session", body, input: input && `${input} ` });
  if (text === undefined || text.trim() === input) return;
  await perform(actor, { command: tag, args: [text], flags: { session: journal.id, clear: true } });
}

async function renameSession(actor: Actor, { journal }: Row): Promise<void> {
  const input = journal.state.title ?? "";
  const body = ["With no text, the first prompt stands in for a title."];
  const text = await actor.screen.ask({ title: "Rename the session", body, input });
  if (text === undefined || text === input) return;
  await perform(actor, { command: rename, args: [text], flags: { session: journal.id } });
}

/** It calls what `recap` calls, since the command cannot be stopped while the model writes. */
async function recapSession({ host, screen }: Actor, { journal }: Row): Promise<void> {
  const { recap } = await import("../../core/drivers/engine/recap");
  const workspace = await openConfigured(host);
  const write = (refresh: boolean) =>
    screen.during({ title: "Recap", body: ["The model is writing…"] }, (signal) =>
      recap(workspace, repairAndOpen(workspace, journal.id), { refresh, signal }),
    );
  const choices = [
    { key: "c", label: "Close" },
    { key: "w", label: "Write a new one" },
  ];
  for (let made = await write(false); made; made = await write(true)) {
    const author = screen.theme.dim(screenText(`${made.model}, ${showTime(made.at)}`));
    const body = [...made.text.split(/\r?\n/).map(screenText), "", author];
    if ((await screen.ask({ title: "Recap", body, choices })) !== "w") return;
  }
}

export function organisingActions({ journal }: Row): (Action | false)[] {
  const { id: session, pinned, archived, last } = journal.state;
  return [
    {
      key: "p",
      label: pinned ? "Unpin" : "Pin",
      note: "this session",
      run: (actor) => perform(actor, { command: pinCommand(!pinned), args: [session], flags: {} }),
    },
    { key: "t", label: "Tag", note: "this session", run: tagSession },
    { key: "n", label: "Rename", note: "this session", run: renameSession },
    {
      key: "a",
      label: archived ? "Restore" : "Archive",
      note: "this session",
      run: (actor) => perform(actor, { command: archived ? restore : archive, args: [session], flags: {} }),
    },
    last > 0 && { key: "R", label: "Recap", note: "a model sums up this session", run: recapSession },
  ];
}
