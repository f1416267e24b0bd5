/** What can be done with a row. Each action asks what it needs to know, and leaves the rest to a command. */

import { ADAPTERS } from "../../core/agents/registry";
import { asUserError } from "../../core/base/errors";
import { liveTurnsAfter } from "../../core/history/undo";
import type { TurnRecord } from "../../core/model/state";
import { homeElsewhere } from "../../core/store/sessions";
import { withHome } from "../../git/base/environment";
import exportCommand from "../commands/export";
import fork from "../commands/fork";
import label from "../commands/label";
import merge from "../commands/merge";
import redo from "../commands/redo";
import resume from "../commands/resume";
import review from "../commands/review";
import switchCommand from "../commands/switch";
import undo from "../commands/undo";
import { recordOf } from "../screen/forest";
import type { Row } from "../screen/rows";
import { inert, Ui } from "../terminal/ui";
import { copyFrom } from "./copy";
import { organisingActions } from "./organise";
import {
  type Action,
  type Actor,
  CANCEL,
  confirmAndPerform,
  despiteConflicts,
  outputOf,
  perform,
  ScreenUi,
} from "./run-command";

function undoFrom(actor: Actor, { journal }: Row, first: TurnRecord) {
  return confirmAndPerform(actor, "Undo", {
    command: undo,
    args: [String(first.number)],
    flags: { session: journal.id },
  });
}

async function forkAt(actor: Actor, { journal, number }: Row): Promise<void> {
  const turn = number || journal.state.last;
  const choices = [
    { key: "w", label: "In a new worktree", note: "beside this one, which is untouched" },
    { key: "h", label: "Here", note: `the files go to how turn ${turn} left them` },
    { key: "k", label: "Here, keeping the files", note: "only the conversation forks" },
    CANCEL,
  ];
  const answer = await actor.screen.ask({ title: `Fork at turn ${turn}`, choices, cursor: choices.length - 1 });
  if (answer === undefined || answer === CANCEL.key) return;
  const place = ({ w: { worktree: true }, k: { "keep-files": true } } as const)[answer];
  const invocation = { command: fork, args: [String(turn)], flags: { session: journal.id, ...place } };
  const made = (await despiteConflicts(actor, invocation, (chosen) => perform(actor, chosen)))?.json.session;
  if (made) await actor.screen.showNew(made);
}

async function labelTurn(actor: Actor, { journal, number }: Row): Promise<void> {
  const input = recordOf(journal, number)?.label ?? "";
  const text = await actor.screen.ask({ title: `Label turn ${number}`, body: ["No text removes the label."], input });
  if (text === undefined || text === input) return;
  await perform(actor, { command: label, args: [text], flags: { session: journal.id, turn: String(number) } });
}

async function mergeFork(actor: Actor, { journal }: Row): Promise<void> {
  const choices = [
    { key: "a", label: "Files and conversation" },
    { key: "c", label: "Conversation only" },
    { key: "m", label: "Despite conflicts", note: "they are marked in the files" },
  ];
  const answer = await actor.screen.ask({ title: "Merge into its parent", choices });
  if (answer === undefined) return;
  const flags = ({ c: { "context-only": true }, m: { markers: true } } as const)[answer] ?? {};
  await confirmAndPerform(actor, "Merge", { command: merge, args: [journal.id], flags });
}

async function exportSession(actor: Actor, { journal }: Row): Promise<void> {
  const body = ["The ending chooses the format: .html, .md, .json or .jsonl."];
  const typed = await actor.screen.ask({ title: "Export to", body, input: `session-${journal.id}.html` });
  if (!typed?.trim()) return;
  // No shell has expanded `~` in this name. And `-` would mean stdout, which the screen is using.
  const output = withHome(typed.trim(), actor.host.env).replace(/^-$/, "./-");
  const invocation = { command: exportCommand, args: [journal.id] };
  try {
    await perform(actor, { ...invocation, flags: { output } });
  } catch (error) {
    const refusal = asUserError(error);
    if (refusal?.code !== "conflict") throw error;
    const choices = [{ key: "y", label: "Replace it" }, CANCEL];
    if ((await actor.screen.ask({ title: "Replace?", body: [inert(refusal.message)], choices, cursor: 1 })) === "y")
      await perform(actor, { ...invocation, flags: { output, force: true } });
  }
}

/** The agent gets the terminal as the shell left it. A refusal brings the browser back. */
async function resumeSession(actor: Actor, { journal }: Row): Promise<number | undefined> {
  const { host, screen, log } = actor;
  const agents = ADAPTERS.map(({ name }, at) => ({ key: String(at + 1), label: `In ${name}` }));
  const choices = [{ key: "y", label: "In the agent that it last used" }, ...agents, CANCEL];
  const answer = await screen.ask({
    title: "Resume?",
    body: await resumeNotes(actor, journal),
    choices,
    cursor: choices.length - 1,
  });
  if (answer === undefined || answer === CANCEL.key) return undefined;
  const ui = new Ui(false, screen.theme);
  screen.terminal.close();
  for (const done of log.splice(0)) ui.print(done);
  try {
    const flags = { agent: ADAPTERS[Number(answer) - 1]?.name };
    return await resume.run({ host, ui, args: [journal.id], rest: [], flags });
  } catch (error) {
    screen.terminal.open();
    throw error;
  }
}

/** The review has a screen of its own. */
async function reviewSession(actor: Actor, { journal }: Row): Promise<void> {
  const { terminal, theme } = actor.screen;
  terminal.close();
  try {
    await perform(
      actor,
      { command: review, flags: { session: journal.id } },
      new ScreenUi(false, theme, terminal.size.columns),
    );
  } finally {
    terminal.open();
  }
}

/** Resuming makes the session current, which within a family moves the files. */
async function resumeNotes(actor: Actor, journal: Row["journal"]): Promise<string[]> {
  const opening = "The browser closes, and the agent opens on the session's live turns.";
  if (journal.id === actor.screen.current || homeElsewhere(journal.repository, journal.id)) return [opening];
  const { lines } = await outputOf(actor, { command: switchCommand, args: [journal.id], flags: { "dry-run": true } });
  return [opening, "", ...lines];
}

function turnActions(row: Row, turn: TurnRecord): (Action | false)[] {
  const { journal, number } = row;
  const isLast = number === journal.state.last;
  const undoLater = async (actor: Actor) => {
    const next = liveTurnsAfter(journal, number).at(-1);
    if (next) await undoFrom(actor, row, next);
  };
  return [
    !turn.undone && !isLast && { key: "u", label: "Undo to here", note: `turn ${number} stays`, run: undoLater },
    !turn.undone && {
      key: isLast ? "u" : "U",
      label: "Undo this turn",
      note: isLast ? undefined : "and all after it",
      run: (actor) => undoFrom(actor, row, turn),
    },
    { key: "f", label: "Fork", note: "a new session from this turn", run: forkAt },
    { key: "l", label: "Label", run: labelTurn },
  ];
}

/** The actions that apply to the row. */
export function actionsFor(row: Row, current: string | undefined): Action[] {
  const { id: session, state } = row.journal;
  const turn = row.kind === "turn" ? recordOf(row.journal, row.number) : undefined;
  const actions: (Action | false)[] = [
    ...(turn ? turnActions(row, turn) : []),
    row.kind === "session" && state.last > 0 && { key: "f", label: "Fork", note: "from its newest turn", run: forkAt },
    state.redo.length > 0 && {
      key: "d",
      label: "Redo",
      note: "what was undone last",
      run: (actor) => confirmAndPerform(actor, "Redo", { command: redo, flags: { session } }),
    },
    session === current && { key: "v", label: "Review", note: "the new turns, hunk by hunk", run: reviewSession },
    { key: "c", label: "Copy", note: turn ? "prompt, reply, diff or commit" : "conversation or id", run: copyFrom },
    state.parent !== undefined && { key: "m", label: "Merge", note: "this fork into its parent", run: mergeFork },
    session !== current && {
      key: "s",
      label: "Switch",
      note: "make this session the current one",
      run: (actor) => confirmAndPerform(actor, "Switch", { command: switchCommand, args: [session], flags: {} }),
    },
    { key: "r", label: "Resume", note: "open this session in its agent", run: resumeSession },
    { key: "e", label: "Export", note: "this session to a file", run: exportSession },
    ...organisingActions(row),
  ];
  return actions.filter((action) => action !== false);
}
