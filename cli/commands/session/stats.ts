import type { Cost } from "../../../core/cost/price";
import { sessionCosts } from "../../../core/query/cost";
import type { StatsJson } from "../../../core/query/stats";
import { queryStats } from "../../../core/query/stats";
import { repairAndOpen } from "../../../core/record/open-session";
import { command, openConfigured } from "../../framework/command";
import { showDollars } from "../../render/cost";
import { showLineCounts } from "../../render/patch";
import { count, showDuration, showTokens, table } from "../../terminal/text";
import { type Colors, inert } from "../../terminal/ui";
import { targetOf } from "./target";

function subAgentRows({ subAgents }: StatsJson): string[][] {
  if (!subAgents) return [];
  const { recorded, unrecorded, tokens, toolCalls } = subAgents;
  const facts = [
    recorded > 0 && `${recorded} included, with ${showTokens(tokens)} tokens and ${count(toolCalls, "call")}`,
    unrecorded > 0 && `${unrecorded} not recorded, whose tokens and calls are not counted`,
  ];
  return [["Sub-agents", facts.filter(Boolean).join("; ")]];
}

function costRows({ cost, unpricedTokens }: Cost): string[][] {
  if (cost === null) return unpricedTokens > 0 ? [["Cost", "unpriced"]] : [];
  const without = unpricedTokens > 0 ? `, without ${showTokens(unpricedTokens)} unpriced tokens` : "";
  return [["Cost", `${showDollars(cost)}, an estimate${without}`]];
}

function statsLines(stats: StatsJson & Cost, colors: Colors): string[] {
  const { turns, usage, diff } = stats;
  const inherited = turns.inherited > 0 ? ` (${turns.inherited} inherited, not counted below)` : "";
  const tools = stats.tools.map(({ name, calls, failed }) => [
    inert(name),
    String(calls),
    failed > 0 ? `${failed} failed` : "",
  ]);
  return table([
    ["Session", colors.yellow(stats.session)],
    ["Turns", `${turns.live} live${turns.undone > 0 ? `, ${turns.undone} undone` : ""}${inherited}`],
    ["Active time", showDuration(stats.activeMs)],
    [
      "Tokens",
      `${showTokens(stats.tokens)}: ${showTokens(usage.input)} in, ${showTokens(usage.output)} out, ${showTokens(usage.cacheRead + usage.cacheWrite)} cached`,
    ],
    [
      "Cache",
      `${showTokens(usage.cacheRead)} read (${Math.round(stats.cacheShare * 100)}% of all input), ${showTokens(usage.cacheWrite)} written`,
    ],
    ...costRows(stats),
    ...subAgentRows(stats),
    ["Net diff", `${count(diff.files, "file")}, ${showLineCounts(diff, colors)}`],
    ["Tools", count(stats.toolCalls, "call")],
    ...table(tools, [1]).map((line) => ["", line]),
  ]);
}

export default command({
  usage: "[SESSION]",
  details:
    "Tokens, cost, time and tools count its own turns, undone ones and sub-agents included. The net diff is what its\n" +
    "own live turns changed, from before the first change of each file to after the last.",
  maxArgs: 1,
  options: {},
  examples: ["mendcode session stats", "mendcode session stats 3fa9c1 --json"],
  async run({ host, ui, args: [typed], flags }) {
    const journal = repairAndOpen(await openConfigured(host), targetOf(flags, typed));
    const costOf = await sessionCosts(journal.repository, [journal]);
    const stats = { ...queryStats(journal), ...costOf(journal) };
    ui.result(stats, () => statsLines(stats, ui.colors));
  },
});
