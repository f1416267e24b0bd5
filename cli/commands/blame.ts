import { resolve } from "node:path";
import type { BlameOptions } from "../../core/blame/blame";
import { queryBlame } from "../../core/query/blame";
import { findSessionId } from "../../core/store/sessions";
import { lstatIfPresent } from "../../git/base/disk";
import { command, openConfigured, UsageError } from "../framework/command";
import { showBlamedLine, showBlamedLines } from "../render/blame";
import { warnUnindexed, withIndexBar } from "../shared/indexing";
import { worktreePaths } from "../shared/paths";

/** A file's own name may end in a colon and a number. */
function parseTarget(cwd: string, target: string): { file: string; range?: BlameOptions["range"] } {
  const [, file, first, last = first] = /^(.+):(\d+)(?:[-,](\d+))?$/s.exec(target) ?? [];
  if (!file || lstatIfPresent(resolve(cwd, target))) return { file: target };
  const range = { first: Number(first), last: Number(last) };
  if (range.first < 1 || range.last < range.first)
    throw new UsageError("Lines are counted from 1, and a range names its first line first.");
  return { file, range };
}

export default command({
  usage: "FILE[:LINE[-LINE]] [--ignore-space]",
  details:
    "Follows the file as it is on disk back through every session, and through renames. A dash marks a line that no\n" +
    "live turn wrote. With --session, only that session's turns are named.",
  maxArgs: 1,
  options: { "ignore-space": { short: "w", help: "Look past turns that only changed a line's white space" } },
  examples: ["mendcode blame src/login.ts", "mendcode blame src/login.ts:42"],
  async run({ host, ui, args: [target], flags }) {
    if (!target) throw new UsageError("Name a file.");
    const { file, range } = parseTarget(host.cwd, target);
    const workspace = await openConfigured(host);
    const { repository } = workspace;
    const [path = ""] = worktreePaths(workspace, [file]);
    const sessions = flags.session === undefined ? undefined : [findSessionId(repository, flags.session)];
    const { json, lines, unreadable } = await withIndexBar({ ui, host }, (progress) =>
      queryBlame(repository, path, { range, sessions, ignoreSpace: flags["ignore-space"], progress }),
    );

    const only = range && range.first === range.last ? lines[0] : undefined;
    ui.result(json, () => (only ? showBlamedLine(only, ui) : showBlamedLines(lines, ui)));
    warnUnindexed(ui, unreadable);
    if (only?.author)
      ui.hint(`Run \`mendcode show ${only.author.turn} -s ${only.author.session}\` for the whole turn.`);
  },
});
