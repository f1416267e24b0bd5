import type { SettleRulesJson } from "../../../core/organise/json";
import { setSettleRules, settleSession } from "../../../core/organise/settle";
import { command, exclusive, openConfigured, UsageError, wholeNumber } from "../../framework/command";
import { nameSessionById } from "../../render/session-name";
import { showRules } from "../../render/sessions";
import { reportArchived } from "./archive";

export default command({
  usage: "[REASON]\n[--idle-days N] [--when-pr-closes]\n--no-rules",
  details:
    "A busy session is refused. With a rule, nothing is settled now: `mendcode sessions` applies it, but never to\n" +
    "a session that is pinned or at work, nor again after a restore.",
  maxArgs: 1,
  options: {
    "idle-days": { value: "N", help: "Rule: once no turn has run for N days" },
    "when-pr-closes": { help: "Rule: once `session pr` has seen its pull request merged or closed" },
    "no-rules": { help: "Turn its rules off" },
  },
  examples: ["mendcode session settle 'Shipped in 2.4'", "mendcode session settle --idle-days 14 --when-pr-closes"],
  async run({ host, ui, args: [reason], flags }) {
    exclusive(flags, "no-rules", "idle-days");
    exclusive(flags, "no-rules", "when-pr-closes");
    const rules = {
      idleDays: wholeNumber("idle-days", flags["idle-days"]),
      pullRequestClosed: flags["when-pr-closes"],
    };
    const hasRule = rules.idleDays !== undefined || rules.pullRequestClosed;
    const workspace = await openConfigured(host);
    if (!hasRule && !flags["no-rules"]) {
      reportArchived(ui, "Settled", settleSession(workspace, flags.session, reason));
      return;
    }
    if (reason !== undefined) throw new UsageError("A rule takes no reason.", "Name the session with --session.");
    const { id, settleRules, pinned, pullRequest } = setSettleRules(
      workspace,
      flags.session,
      hasRule ? rules : undefined,
    ).state;
    ui.result({ session: id, settleRules: settleRules ?? null } satisfies SettleRulesJson, () => [
      `Session ${nameSessionById(workspace.repository, id)} ${settleRules ? `settles ${showRules(settleRules)}` : "does not settle by itself"}.`,
    ]);
    if (settleRules && pinned) ui.hint("No rule applies while it is pinned.");
    if (settleRules?.pullRequestClosed && !pullRequest)
      ui.hint("It has no pull request yet: run `mendcode session pr link`.");
  },
});
