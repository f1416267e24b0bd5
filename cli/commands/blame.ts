import { queryBlame } from "../../core/query/blame";
import { findTurn } from "../../core/store/find-turn";
import { findSessionId, hintAtOuterFolder, requireSession } from "../../core/store/sessions";
import type { Repository } from "../../git/repository/repository";
import { command, openConfigured, UsageError } from "../framework/command";
import { showBlamedLine, showBlamedLines } from "../render/blame";
import { parseFileLines } from "../shared/file-lines";
import { warnUnindexed, withIndexBar } from "../shared/indexing";
import { worktreePaths } from "../shared/paths";

/** `TURN` of one session, or `SESSION:TURN` of another. */
function turnIdOf(repository: Repository, session: string | undefined, name: string): string {
  const [, named, turn = name] = /^(.+):(\d+)$/.exec(name) ?? [];
  return findTurn(requireSession(repository, findSessionId(repository, named ?? session)), turn).turnId;
}

export default command({
  usage: "FILE[:LINE[-LINE]] [--ignore-space] [--ignore-turn TURN]",
  details:
    "Follows the file as it is on disk back through every session, and through renames. A dash marks a line that no\n" +
    "live turn wrote. With --session, only that session's turns are named.",
  maxArgs: 1,
  options: {
    "ignore-space": { short: "w", help: "Look past turns that only reformatted a line" },
    "ignore-turn": { value: "TURN", repeats: true, help: "Look past this turn, or SESSION:TURN" },
  },
  examples: ["mendcode blame src/login.ts", "mendcode blame src/login.ts:42"],
  async run({ host, ui, args: [target], flags }) {
    if (!target) throw new UsageError("Name a file.");
    const { file, range } = parseFileLines(host.cwd, target);
    const workspace = await openConfigured(host);
    const { repository } = workspace;
    const [path = ""] = worktreePaths(workspace, [file]);
    const sessions = flags.session === undefined ? undefined : [findSessionId(repository, flags.session)];
    const ignoreTurns = flags["ignore-turn"]?.map((name) => turnIdOf(repository, flags.session, name));
    const { json, lines, unreadable } = await withIndexBar({ ui, host }, (progress) =>
      queryBlame(repository, path, { range, sessions, ignoreSpace: flags["ignore-space"], ignoreTurns, progress }),
    );

    const only = range && range.first === range.last ? lines[0] : undefined;
    ui.result(json, () => (only ? showBlamedLine(only, ui) : showBlamedLines(lines, ui)));
    warnUnindexed(ui, unreadable);
    const elsewhere = lines.some(({ author }) => author) ? undefined : hintAtOuterFolder(repository);
    if (elsewhere) ui.hint(elsewhere);
    if (only?.author)
      ui.hint(`Run \`mendcode show ${only.author.turn} -s ${only.author.session}\` for the whole turn.`);
  },
});
