import { shellWords } from "../../core/base/shell-words";
import { fork } from "../../core/forks/fork";
import { forkJson } from "../../core/forks/json";
import { nameSession } from "../../core/model/session-name";
import { openWorkspace } from "../../core/record/lock";
import { carrySetup } from "../../core/setup/install";
import { nameTurns } from "../../core/store/find-turn";
import { quotePath } from "../../git/base/quote-path";
import { command, exclusive, UsageError } from "../framework/command";
import { showFiles } from "../render/report";
import { nameSessionById } from "../render/session-name";
import { CONFLICT_OPTIONS, withConflictChoice } from "../shared/conflicts";
import { hasScreen, pickTurn } from "../shared/picker";

export default command({
  usage: "[TURN | --pick] [--before] [--worktree [DIR]] [--branch NAME] [--keep-files] [--read-only] [--title TITLE]",
  details:
    "With --worktree this checkout is untouched. Without it, the fork becomes the current session here\n" +
    "and the files move to that turn, under the rules of `undo`. TURN may be an undone one.",
  maxArgs: 1,
  options: {
    pick: { help: "Choose the turn from a searchable list" },
    before: { help: "Leave the named turn out" },
    worktree: {
      value: "DIR",
      optional: true,
      help: "Check the fork out in a new git worktree (default: beside this one)",
    },
    branch: { value: "NAME", help: "Put the new worktree on a new branch; implies --worktree" },
    "keep-files": { help: "Leave the files here as they are" },
    "read-only": { help: "For side questions: the agent's writing tools are denied, and the files here stay" },
    title: { value: "TITLE", help: "Name the fork" },
    ...CONFLICT_OPTIONS,
  },
  examples: [
    "mendcode fork 1 --worktree",
    "mendcode fork 4 --before --title 'With a cache'",
    "mendcode fork --worktree ../try --branch try",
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
    const keepFiles = flags["keep-files"] ?? (worktree ? undefined : readOnly);
    exclusive(flags, "merge", "force");
    const cut = flags.pick
      ? await pickTurn(await openWorkspace(host), session, before ? "Fork before" : "Fork at", "fork")
      : { session, turn };
    const target = { ...cut, before, worktree, branch, title, keepFiles, readOnly };
    const made = await withConflictChoice(ui, flags, async (options) =>
      fork(await openWorkspace(host), { ...target, ...options }),
    );
    const { parent, directory, atTurn, revived } = made;
    if (worktree) made.notes.push(...(await carrySetup(await openWorkspace(host), directory)));
    const where = atTurn ? `at turn ${atTurn}` : "before its first turn";
    const { repository } = await openWorkspace(host);
    // Without a title of its own, a fork would only repeat its parent's.
    const name = nameSession({ id: made.session, title: flags.title });
    ui.result(forkJson(made), () => [
      `Forked session ${name} from ${nameSessionById(repository, parent)} ${where}${worktree ? `, in ${quotePath(directory)}` : ""}`,
      ...(revived.length > 0 ? [`The fork has ${nameTurns(revived)}, which the parent has undone.`] : []),
      ...showFiles(made, ui.colors),
    ]);
    ui.hint(
      worktree
        ? `Go on there with \`cd ${shellWords([directory])} && mendcode resume\`.`
        : "The fork is now the current session here.",
    );
  },
});
