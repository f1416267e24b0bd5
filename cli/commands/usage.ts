import { PROJECT_CONFIG, userConfigFile } from "../../core/config/load";
import { findSession } from "../../core/query/find-session";
import { GROUPINGS, NO_MODEL, queryUsage } from "../../core/query/usage";
import { discover } from "../../git/repository/discovery";
import { command, exclusive, openConfigured, UsageError } from "../framework/command";
import { cannotBeRead } from "../render/sessions";
import { showUsage } from "../render/usage";
import { boundOf } from "../shared/dates";
import { progressBar } from "../terminal/progress";
import { columnsOf } from "../terminal/text";

export default command({
  usage: "[--since DATE] [--by day|model|agent|project|session] [--all-projects]",
  details:
    "Counts every session, or the one that -s names. Undone turns and sub-agents are included, and a turn that several\n" +
    "sessions hold counts once. The cost is what the agent reported, or else comes from `prices` in the config, or else\n" +
    "from the list prices that came with this version. A model that none of them knows is unpriced.",
  maxArgs: 0,
  options: {
    since: { value: "DATE", help: "Only turns from then on: 2026-03-14, yesterday, or an age such as 2d" },
    by: { value: "GROUP", help: "A row for each day (the default), model, agent, project or session" },
    "all-projects": { help: "Include your other projects on this machine" },
  },
  examples: ["mendcode usage --since 7d", "mendcode usage --by model", "mendcode usage --all-projects --by project"],
  async run({ host, ui, flags }) {
    const by = GROUPINGS.find((known) => known === (flags.by ?? "day"));
    if (!by) throw new UsageError(`--by is one of ${GROUPINGS.join(", ")}.`);
    exclusive(flags, "session", "all-projects");
    const since = boundOf("since", flags.since, host.now());
    const allProjects = flags["all-projects"] ?? false;
    const here = allProjects && !discover(host.cwd, host.env) ? undefined : await openConfigured(host);
    const session = here && flags.session !== undefined ? findSession(here.repository, flags.session).id : undefined;
    using bar = await progressBar(ui, host.env, "Indexing the turns");
    const { json, unreadable } = await queryUsage(host, here, {
      by,
      since,
      session,
      allProjects,
      progress: bar.report,
    });
    ui.result(json, () => showUsage(json, ui.colors, columnsOf(ui, host.env)));
    if (!ui.isJson && json.total.unpricedModels.some((model) => model !== NO_MODEL))
      ui.remark(
        "hint: To price a model, in dollars a million tokens, add `prices: {MODEL: {input: 3, output: 15}}` to " +
          (userConfigFile(host.env) ?? PROJECT_CONFIG),
      );
    if (unreadable.length > 0) ui.remark(`warning: ${cannotBeRead(unreadable)}`);
  },
});
