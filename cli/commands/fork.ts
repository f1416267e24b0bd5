import { shellWords } from "../../core/base/shell-words";
import { type Fork, fork } from "../../core/forks/fork";
import { forkJson, forkPreviewJson, runnableForkJson } from "../../core/forks/json";
import { forkToWorktree } from "../../core/forks/runnable-fork";
import { nameSession } from "../../core/model/session-name";
import { openWorkspace } from "../../core/record/lock";
import { nameTurns } from "../../core/store/find-turn";
import { findSessionId, workspaceOf } from "../../core/store/sessions";
import type { Workspace } from "../../core/store/workspace";
import { quotePath } from "../../git/base/quote-path";
import { command, exclusive, UsageError } from "../framework/command";
import { showSetup } from "../render/checkout";
import { showFiles } from "../render/report";
import { nameSessionById } from "../render/session-name";
import { CHECKOUT_OPTIONS, checkoutRequest, givenCheckoutOption } from "../shared/checkout-options";
import { MOVE_OPTIONS, withConflictChoice } from "../shared/conflicts";
import { hasScreen, pickTurn } from "../shared/picker";
import { cancelOnSignals } from "../shared/signals";
import { type Colors, inert, type Lines } from "../terminal/ui";

function pointOf(atTurn: number): string {
  return atTurn ? `at turn ${atTurn}` : "before its first turn";
}

interface WorktreeChoices {
  branch?: string;
  setup?: string;
  "no-copy"?: true;
}

function worktreePlan({ config }: Workspace, flags: WorktreeChoices): string[] {
  const { branch, setup = config.worktree.setup } = flags;
  const projectSetup = flags.setup === undefined && config.worktree.projectSetup;
  return [
    branch && `It would be on the new branch ${inert(branch)}.`,
    !flags["no-copy"] && config.worktree.copy !== false && "It would get copies of the ignored files, such as .env.",
    setup && `Your set-up command is: ${inert(setup)}`,
    projectSetup && `The project's set-up command, which runs only if approved, is: ${inert(projectSetup)}`,
  ].flatMap((line) => line || []);
}

/** `worktree` is undefined for a fork in place. */
function showPreview(source: Workspace, planned: Fork, worktree: WorktreeChoices | undefined, colors: Colors): Lines {
  const { parent, atTurn, revived, directory } = planned;
  const where = worktree ? `in ${quotePath(directory)}` : "as the current session here";
  return [
    `Would fork ${nameSessionById(source.repository, parent)} ${pointOf(atTurn)}, ${where}`,
    ...(revived.length > 0 ? [`The fork would have ${nameTurns(revived)}, which the parent has undone.`] : []),
    ...(worktree ? worktreePlan(source, worktree) : []),
    ...showFiles(planned, colors, true),
  ];
}

function showFork({ repository }: Workspace, made: Fork, title: string | undefined, colors: Colors): Lines {
  const { parent, checkout, atTurn, revived } = made;
  const where = checkout ? `, in ${quotePath(checkout.directory)}` : "";
  // Without a title of its own, a fork would only repeat its parent's.
  const name = nameSession({ id: made.session, title });
  return [
    `Forked session ${name} from ${nameSessionById(repository, parent)} ${pointOf(atTurn)}${where}`,
    ...(revived.length > 0 ? [`The fork has ${nameTurns(revived)}, which the parent has undone.`] : []),
    ...(checkout ? [`Its own port, in MENDCODE_PORT, is ${checkout.port}.`] : []),
    ...showFiles(made, colors),
  ];
}

export default command({
  usage: "[TURN | --pick] [--before] [--worktree [DIR]] [--branch NAME] [--keep-files] [--read-only] [--title TITLE]",
  details:
    "With --worktree this checkout is untouched. The new one gets its ignored files, such as node_modules and .env,\n" +
    "and with no TURN starts from its files as they are. Exits 1 if the set-up command fails.\n" +
    "Without --worktree, the fork becomes the current session here and the files move to that turn, under the\n" +
    "rules of `undo`. TURN may be an undone one.",
  maxArgs: 1,
  options: {
    pick: { help: "Choose the turn from a searchable list" },
    before: { help: "Leave the named turn out" },
    worktree: {
      value: "DIR",
      optional: true,
      help: "Check the fork out in a new git worktree (default: beside this one, named after the title)",
    },
    branch: { value: "NAME", help: "Put the new worktree on a new branch; implies --worktree" },
    "keep-files": { help: "Leave the files here as they are" },
    "read-only": { help: "For side questions: the agent's writing tools are denied, and the files here stay" },
    title: { value: "TITLE", help: "Name the fork" },
    ...CHECKOUT_OPTIONS,
    ...MOVE_OPTIONS,
  },
  examples: [
    "mendcode fork 1 --worktree",
    "mendcode fork 4 --before --title 'With a cache'",
    "mendcode fork --worktree ../try --branch try",
    "mendcode fork --worktree --title 'New parser' --setup 'uv sync'",
  ],
  async run({ host, ui, args: [turn], flags }) {
    exclusive(flags, "worktree", "keep-files");
    exclusive(flags, "branch", "keep-files");
    if (flags.pick && turn !== undefined) throw new UsageError("Name a turn or use --pick, not both.");
    if (flags.pick && !(await hasScreen(ui, host.env)))
      throw new UsageError("--pick needs a terminal, and no --json.", "Name the turn: `mendcode timeline` lists them.");
    const { session, before, branch, title, "read-only": readOnly } = flags;
    if (flags.worktree === "" || title?.trim() === "")
      throw new UsageError(`--${flags.worktree === "" ? "worktree" : "title"} was given an empty value.`);
    const worktree = flags.worktree ?? (branch === undefined ? undefined : true);
    const stray = worktree ? undefined : givenCheckoutOption(flags);
    if (stray) throw new UsageError(`--${stray} needs --worktree.`);
    const keepFiles = flags["keep-files"] ?? (worktree ? undefined : readOnly);
    exclusive(flags, "merge", "force");
    const cut = flags.pick
      ? await pickTurn(await openWorkspace(host), session, before ? "Fork before" : "Fork at", "fork")
      : { session, turn };
    const target = { ...cut, before, worktree, branch, title, keepFiles, readOnly };
    const workspace = await openWorkspace(host);
    if (flags["dry-run"]) {
      const parent = findSessionId(workspace.repository, cut.session);
      const source = worktree ? await workspaceOf(workspace, parent) : workspace;
      const planned = await withConflictChoice(ui, flags, (options) =>
        fork(source, { ...target, ...options, session: parent }),
      );
      ui.result(forkPreviewJson(planned), () => showPreview(source, planned, worktree ? flags : undefined, ui.colors));
      return 0;
    }
    if (!worktree) {
      const made = await withConflictChoice(ui, flags, async (options) =>
        fork(await openWorkspace(host), { ...target, ...options }),
      );
      ui.result(forkJson(made), () => showFork(workspace, made, title, ui.colors));
      ui.hint("The fork is now the current session here.");
      return 0;
    }
    using request = await checkoutRequest({ host, ui }, flags);
    const made = await forkToWorktree(workspace, target, request, cancelOnSignals);
    ui.result(runnableForkJson(made), () => [
      ...showFork(workspace, made, title, ui.colors),
      ...(made.setup ? showSetup(made.setup) : []),
    ]);
    ui.hint(`Go on there with \`cd ${shellWords([made.directory])} && mendcode resume\`.`);
    return made.setup?.exitCode ? 1 : 0;
  },
});
