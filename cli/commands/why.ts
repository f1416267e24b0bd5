import { whyCommit, whyLines } from "../../core/query/why";
import { sessionIds } from "../../core/store/sessions";
import { command, openConfigured } from "../framework/command";
import { showWhyCommit, showWhyLines } from "../render/why";
import { parseFileLines } from "../shared/file-lines";
import { warnUnindexed, withIndexBar } from "../shared/indexing";
import { worktreePaths } from "../shared/paths";

export default command({
  usage: "[REV]\nFILE:LINE[-LINE]",
  details:
    "For a commit (default: HEAD) or a range, the turns whose lines it holds. They are found by content, so also\n" +
    "after a rebase or a squash. For a line, every prompt that wrote or rewrote it, with the reply. Newest first.",
  maxArgs: 1,
  options: {},
  examples: ["mendcode why", "mendcode why main..HEAD", "mendcode why src/login.ts:42"],
  async run({ host, ui, args: [target = "HEAD"] }) {
    const { file, range } = parseFileLines(host.cwd, target);
    const workspace = await openConfigured(host);
    const { repository } = workspace;
    const { json, unreadable } = await withIndexBar({ ui, host }, (progress) => {
      if (!range) return whyCommit(repository, target, progress);
      return whyLines(repository, worktreePaths(workspace, [file])[0] ?? "", range, progress);
    });
    ui.result(json, () => (range ? showWhyLines(json, range.first, ui) : showWhyCommit(json, ui)));
    warnUnindexed(ui, unreadable);
    const [newest] = json.turns;
    if (newest) ui.hint(`Run \`mendcode show ${newest.turn} -s ${newest.session}\` for a whole turn.`);
    else if (sessionIds(repository).length === 0)
      ui.hint("This clone has no sessions. If their author has pushed them, `mendcode fetch` gets them.");
    else if (!range && !json.reformattedBy) ui.hint("If a teammate's session made it, `mendcode fetch` gets that.");
  },
});
