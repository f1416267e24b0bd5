import { nameSession } from "../../../core/model/session-name";
import { linkPullRequest, refreshPullRequest, unlinkPullRequest } from "../../../core/organise/pull-request";
import { queryPullRequest } from "../../../core/query/attached";
import { repairAndOpen } from "../../../core/record/open-session";
import { command, openConfigured, UsageError } from "../../framework/command";
import { showPullRequest } from "../../render/sessions";

const ACTIONS = { link: linkPullRequest, refresh: refreshPullRequest, unlink: unlinkPullRequest };

export default command({
  usage: "link [NUMBER|URL]\nrefresh\nunlink",
  details:
    "`link` and `refresh` ask `gh pr view`, and nothing else ever does. Without a number or URL, `link` takes the\n" +
    "pull request of the branch in the session's worktree. With no arguments, the stored link is shown.",
  maxArgs: 2,
  options: {},
  examples: ["mendcode session pr link 42", "mendcode session pr refresh"],
  async run({ host, ui, args: [word, selector], flags }) {
    const action = Object.entries(ACTIONS).find(([name]) => name === word)?.[1];
    if (word !== undefined && !action) throw new UsageError("Say `session pr link`, `refresh` or `unlink`.");
    if (word !== "link" && selector !== undefined)
      throw new UsageError(`Unexpected argument "${selector}".`, "Name the session with --session.");
    const workspace = await openConfigured(host);
    const { state } = action
      ? await action(workspace, flags.session, selector)
      : repairAndOpen(workspace, flags.session);
    const { pullRequest } = state;
    ui.result(queryPullRequest(state), () => [
      pullRequest
        ? `Session ${nameSession(state)} is linked to ${showPullRequest(pullRequest)}`
        : `Session ${nameSession(state)} has no pull request${action ? " now" : ""}.`,
    ]);
  },
});
