import { preview } from "../../../core/base/text";
import type { SessionDetails } from "../../../core/query/describe";
import { querySession } from "../../../core/query/describe";
import { repairAndOpen } from "../../../core/record/open-session";
import { quotePath } from "../../../git/base/quote-path";
import { command, openConfigured } from "../../framework/command";
import { showPullRequest, showRules, showTags } from "../../render/sessions";
import { indent, showTime, table } from "../../terminal/text";
import { type Colors, inert } from "../../terminal/ui";
import { targetOf } from "./target";

function stateOf({ archivedAt, archiveReason, pinned, running, current, readOnly }: SessionDetails): string {
  const settled =
    archivedAt !== undefined && `settled ${showTime(archivedAt)}${archiveReason ? ` (${inert(archiveReason)})` : ""}`;
  const states = [
    settled || "active",
    pinned && "pinned",
    running && "running",
    readOnly && "read-only",
    current && "current here",
  ];
  return states.filter(Boolean).join(", ");
}

function factLines(session: SessionDetails, colors: Colors): string[] {
  const { parent, pullRequest, settleRules } = session;
  const facts = {
    Session: colors.yellow(session.id),
    Title: inert(session.title),
    State: stateOf(session),
    Tags: showTags(session, colors).join("  "),
    Turns: `${session.turns} live`,
    Agent: inert(session.agents.join(", ")),
    Model: inert(session.models.join(", ")),
    Folder: inert(quotePath(session.directory)),
    Created: showTime(session.createdAt),
    "Last work": showTime(session.workedAt),
    Imported: session.importedFrom && `from ${inert(session.importedFrom)}`,
    "Fork of": parent && `${inert(parent)} at turn ${session.atTurn}`,
    Forks: session.forks.join(", "),
    "Pull request": pullRequest && `${showPullRequest(pullRequest)}, as of ${showTime(pullRequest.checkedAt)}`,
    Settles: settleRules && showRules(settleRules) + (session.rulesSuspended ? " (off since it was restored)" : ""),
    Draft: session.draft && inert(preview(session.draft)),
  };
  return table(Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

export default command({
  usage: "[SESSION] [--summary]",
  maxArgs: 1,
  options: { summary: { help: "Add its recap. If the session has grown since the last one, a model is asked" } },
  examples: ["mendcode session show", "mendcode session show 3fa9c1 --summary"],
  async run({ host, ui, args: [typed], flags }) {
    const workspace = await openConfigured(host);
    const journal = repairAndOpen(workspace, targetOf(flags, typed));
    const session = await querySession(journal);
    const engine = flags.summary && (await import("../../../core/drivers/engine/recap"));
    const summary = (await engine?.recap(workspace, journal, { onRetry: (notice) => ui.remark(notice) }))?.text;
    const { notes } = session;
    const section = (heading: string, text?: string) =>
      text ? ["", ui.colors.bold(heading), ...indent(inert(text))] : [];
    ui.result({ ...session, summary }, () => [
      ...factLines(session, ui.colors),
      ...section(`Notes, version ${notes.version}`, notes.text),
      ...section("Summary", summary),
    ]);
  },
});
