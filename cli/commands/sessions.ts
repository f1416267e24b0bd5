import { nameSession } from "../../core/model/session-name";
import type { AutoSettled } from "../../core/organise/tidy";
import { querySessions, SORTS } from "../../core/query/list";
import { splitQuery } from "../../core/query/session-filter";
import { discover } from "../../git/repository/discovery";
import { command, exclusive, openConfigured, UsageError } from "../framework/command";
import { cannotBeRead, showSessions } from "../render/sessions";
import { boundOf } from "../shared/dates";
import { progressBar } from "../terminal/progress";
import { columnsOf } from "../terminal/text";

/** How many settled sessions are shown without --archived. */
const SETTLED_SHOWN = 5;

/** The shell has already held each phrase together, unless the whole query was quoted as one argument. */
function termsOf(argument: string): string[] {
  return /"|^(?:tag|color):|\s(?:tag|color|re):/i.test(argument) ? splitQuery(argument) : [argument];
}

export default command({
  usage:
    "[QUERY…] [--watch [--bell]] [--since DATE] [--branch NAME] [--drafts] [--archived] [--named] [--all-projects]",
  details:
    "A session must match every term of the query, in any case:\n" +
    '  WORD, "A PHRASE"  in its title, folder, tags, agent or model\n' +
    "  tag:PREFIX        a tag that starts so\n" +
    "  color:NAME        that colour, or none\n" +
    "  re:PATTERN        a regular expression, wherever a word looks\n" +
    "A star marks this worktree's current session. Listing also applies the rules of `session settle`.",
  maxArgs: Number.POSITIVE_INFINITY,
  options: {
    watch: { help: "Stay open, and show which sessions are waiting, working or idle. On a pipe, print each change" },
    bell: { help: "With --watch, ring the terminal's bell when a session starts to wait or finishes" },
    since: { value: "DATE", help: "Only those worked on from then on: 2026-03-14, yesterday, or an age such as 2d" },
    branch: { value: "NAME", help: "Only those with a turn on this git branch" },
    drafts: { help: "Only those with an unsent prompt" },
    archived: { help: `List the settled sessions (otherwise the first ${SETTLED_SHOWN} are shown, and none in JSON)` },
    named: { help: "Only those that were given a title" },
    "all-projects": { help: "Include your other projects on this machine" },
    sort: { value: "ORDER", help: "recent (the default: by the latest work), created or name" },
  },
  examples: [
    "mendcode sessions",
    "mendcode sessions --watch --all-projects --bell",
    'mendcode sessions login "rate limit" tag:api color:red',
    "mendcode sessions re:^fix --sort name",
  ],
  async run({ host, ui, args, flags }) {
    const sort = SORTS.find((known) => known === (flags.sort ?? "recent"));
    if (!sort) throw new UsageError(`--sort is one of ${SORTS.join(", ")}.`);
    exclusive(flags, "watch", "archived");
    if (flags.bell && !flags.watch) throw new UsageError("--bell needs --watch.");
    const { named, branch, drafts } = flags;
    const since = boundOf("since", flags.since, host.now());
    const withProject = flags["all-projects"] ?? false;
    const options = { terms: args.flatMap(termsOf), sort, named, since, branch, drafts, allProjects: withProject };
    const here = discover(host.cwd, host.env) && (await openConfigured(host));
    if (flags.watch) {
      // This refuses a folder that is in no project, where nothing could ever appear.
      if (!here && !withProject) await openConfigured(host);
      const { watchSessions } = await import("../screen/watch-sessions");
      return watchSessions(host, ui, here?.repository.location, { ...options, rings: flags.bell ?? false });
    }
    using bar = await progressBar(ui, host.env, "Indexing the sessions");
    const list = () => querySessions(host, here, { ...options, archived: flags.archived, progress: bar.report });
    let found = await list();
    let settledNow: AutoSettled[] = [];
    if (found.untidy.length > 0) {
      const { tidySessions } = await import("../../core/organise/tidy");
      settledNow = found.untidy.flatMap(({ workspace, sessions }) => tidySessions(workspace, sessions));
      found = await list();
    }
    const { json, settled } = found;
    ui.result(json, () => {
      const shown = flags.archived ? settled : [...json.sessions, ...settled.slice(0, SETTLED_SHOWN)];
      const isNarrowed = args.length > 0 || named || drafts || since !== undefined || branch !== undefined;
      if (shown.length === 0 && isNarrowed) return ["No session matches."];
      if (shown.length === 0) return [flags.archived ? "No session is settled." : "No sessions yet."];
      const time = sort === "created" ? "createdAt" : "workedAt";
      const more = flags.archived ? 0 : settled.length - SETTLED_SHOWN;
      return [
        ...showSessions(shown, {
          colors: ui.colors,
          width: columnsOf(ui, host.env),
          time,
          withProject,
          now: host.now(),
        }),
        ...(more > 0 ? [ui.colors.dim(`  and ${more} more: add --archived`)] : []),
      ];
    });
    for (const settled of settledNow) ui.remark(`Settled session ${nameSession(settled)}: ${settled.reason}.`);
    if (found.unreadable.length > 0) ui.remark(`warning: ${cannotBeRead(found.unreadable)}`);
  },
});
