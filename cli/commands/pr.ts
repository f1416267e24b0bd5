import { UserError, userErrorOrThrow } from "../../core/base/errors";
import { createPullRequest } from "../../core/organise/gh";
import { linkPullRequest } from "../../core/organise/pull-request";
import { draftPullRequest, requirePushed } from "../../core/ship/pull-request";
import { sessionIds } from "../../core/store/sessions";
import { command, openConfigured } from "../framework/command";
import { Declined } from "../framework/declined";
import { pullRequestBody } from "../render/pull-request";
import { requireYes } from "../shared/confirm";
import { warnUnindexed, withIndexBar } from "../shared/indexing";
import { inert } from "../terminal/ui";

async function confirmCreation(): Promise<void> {
  const hint = "To change the text first: `mendcode pr > body.md`, then `gh pr create --body-file body.md`.";
  await requireYes("Open this pull request?", new Declined("Cancelled. Nothing was sent.", hint));
}

export default command({
  usage: "[--base REV] [--create [--draft]]",
  details:
    "Describes the commits that HEAD has and the base lacks: what was asked and done, which files each prompt\n" +
    "touched, and the checks that ran. The Markdown goes to stdout, with secrets redacted.",
  maxArgs: 0,
  options: {
    base: { value: "REV", help: "What it would merge into (default: the default branch)" },
    create: { help: "Open it with the GitHub CLI, after showing it" },
    draft: { help: "With --create, open it as a draft" },
  },
  examples: ["mendcode pr", "mendcode pr --base develop --create"],
  async run({ host, ui, flags }) {
    const workspace = await openConfigured(host);
    const { description, base, hasCommits, unreadable } = await withIndexBar({ ui, host }, (progress) =>
      draftPullRequest(workspace, { base: flags.base, session: flags.session, progress }),
    );
    const nothingCommitted = `HEAD has no commits that ${base} lacks.`;
    const commitFirst = "Run `git switch -c NAME` and `mendcode commit`, or name another base with --base.";
    if (!hasCommits && (flags.create || description.steps.length === 0))
      throw new UserError("not_found", nothingCommitted, commitFirst);
    if (flags.create) requirePushed(workspace.repository);
    const json = { title: description.title, body: pullRequestBody(description) };
    if (!ui.isJson) {
      // Markdown is not to be wrapped.
      ui.result(json, () => [[inert(json.body).trimEnd()]]);
      ui.remark(`\nTitle: ${json.title}`);
    }
    warnUnindexed(ui, unreadable);
    if (!hasCommits) ui.remark(`warning: ${nothingCommitted} This describes the session's turns instead.`);
    if (!hasCommits) ui.hint("A pull request needs a branch: `git switch -c NAME`, before `mendcode commit`.");
    if (sessionIds(workspace.repository).length === 0) ui.hint("This clone has no sessions. Run `mendcode fetch`.");
    if (!flags.create) {
      ui.result(json, () => []);
      return;
    }
    if (await ui.canPrompt()) await confirmCreation();
    const url = await createPullRequest(workspace, {
      ...json,
      isDraft: flags.draft,
      base: flags.base?.replace(/^origin\//, ""),
    });
    ui.result({ ...json, url }, () => [`Opened ${url ?? "the pull request"}`]);
    for (const session of url ? description.sessions : []) {
      await linkPullRequest(workspace, session, url).catch((error) => {
        ui.remark(`warning: session ${session} was not linked to it. ${userErrorOrThrow(error).message}`);
      });
    }
  },
});
