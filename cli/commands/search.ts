import { shellWords } from "../../core/base/shell-words";
import { DEFAULT_HITS, type Hit } from "../../core/index/search";
import { type ProjectHit, querySearch, searchEveryProject } from "../../core/query/search";
import { findSessionId, sessionIds } from "../../core/store/sessions";
import { quotePath } from "../../git/base/quote-path";
import { discover } from "../../git/repository/discovery";
import { command, exclusive, openConfigured, UsageError, wholeNumber } from "../framework/command";
import { boundOf } from "../shared/dates";
import { warnUnindexed, withIndexBar } from "../shared/indexing";
import { worktreePaths } from "../shared/paths";
import { columnsOf, cut, showTime } from "../terminal/text";
import { type Colors, inert } from "../terminal/ui";

function highlighted({ snippet, highlights }: Hit, { bold, red }: Colors): string {
  const piece = (from: number | undefined, to?: number) => inert(snippet.slice(from, to));
  const marked = highlights.map(
    ([start, end], at) => piece(highlights[at - 1]?.[1], start) + bold(red(piece(start, end))),
  );
  return marked.join("") + piece(highlights.at(-1)?.[1]);
}

function show(hit: ProjectHit, colors: Colors): string[] {
  const { yellow, dim, cyan } = colors;
  const place = `${yellow(hit.session)}  turn ${yellow(String(hit.turn))}${hit.reverted ? " (undone)" : ""}`;
  return [
    ...(hit.project === undefined ? [] : [cyan(quotePath(hit.project))]),
    `${place}  ${dim(`${showTime(hit.at)}  ${inert(hit.agent)}`)}  ${inert(hit.preview)}`,
    `  ${dim(hit.field.padEnd(6))}  ${highlighted(hit, colors)}`,
  ];
}

export default command({
  usage:
    "QUERY… [--regex] [--agent A] [--file PATH] [--since DATE] [--until DATE] [--undone] [--limit N] [--all-projects]",
  details:
    "Looks in every session, or in the one that --session names. Undone turns are left out without --undone.\n" +
    "A turn has to hold each argument, in any case, inside a word or in another form of the word. A question is searched\n" +
    "for by its subject. What people and agents said ranks above what tools printed. Put -- before a query that starts\n" +
    "with a dash.",
  maxArgs: Number.POSITIVE_INFINITY,
  options: {
    regex: { help: "Take each argument as a regular expression" },
    agent: { value: "A", help: "Only this agent's turns" },
    file: { value: "PATH", help: "Only turns that changed this file, or one in this folder" },
    since: { value: "DATE", help: "Only turns from then on: 2026-03-14, yesterday, or an age such as 2d" },
    until: { value: "DATE", help: "Only turns up to then" },
    undone: { help: "Include undone turns" },
    limit: { value: "N", help: `Show at most N turns (default: ${DEFAULT_HITS})` },
    "all-projects": { help: "Include your other projects on this machine. It works from any folder" },
  },
  examples: [
    'mendcode search "rate limit"',
    "mendcode search login retry --file src/auth --since 1w",
    'mendcode search "why did we switch to pnpm" --all-projects',
    "mendcode search --regex 'E[0-9]{4}'",
  ],
  async run({ host, ui, args, flags }) {
    if (args.length === 0 && flags.file === undefined) throw new UsageError("Say what to search for.");
    const { agent, undone, regex } = flags;
    const limit = wholeNumber("limit", flags.limit) ?? DEFAULT_HITS;
    const since = boundOf("since", flags.since, host.now());
    const until = boundOf("until", flags.until, host.now());
    exclusive(flags, "all-projects", "session");
    exclusive(flags, "all-projects", "file");
    const isEverywhere = flags["all-projects"] ?? false;
    const workspace = isEverywhere && !discover(host.cwd, host.env) ? undefined : await openConfigured(host);
    const { json, onlyUndone, unreadable } = await withIndexBar({ ui, host }, (progress) => {
      const options = { regex, agent, since, until, undone, limit, progress };
      if (isEverywhere || !workspace) return searchEveryProject(host, workspace, args, options);
      const { repository } = workspace;
      const sessions = flags.session === undefined ? undefined : [findSessionId(repository, flags.session)];
      const [file] = flags.file === undefined ? [] : worktreePaths(workspace, [flags.file]);
      return querySearch(repository, args, { ...options, sessions, file });
    });
    const columns = columnsOf(ui, host.env) ?? Number.POSITIVE_INFINITY;
    const { hits, more, byWords, didYouMean } = json;
    ui.result(json, () =>
      hits.length > 0
        ? hits.flatMap((hit) => show(hit, ui.colors)).map((line) => cut(line, columns))
        : ["No turn matches."],
    );
    warnUnindexed(ui, unreadable);
    if (byWords) ui.hint("These words were looked for one by one, not as a phrase.");
    if (didYouMean) ui.hint(`Did you mean \`mendcode search ${inert(shellWords(didYouMean))}\`?`);
    if (onlyUndone) ui.hint("An undone turn does: add --undone");
    if (workspace && !isEverywhere && sessionIds(workspace.repository).length === 0)
      ui.hint(
        "No session has been recorded here. `mendcode import --all` brings in your agents' earlier conversations.",
      );
    if (more) ui.hint(`There are more: add --limit ${limit * 5}`);
  },
});
