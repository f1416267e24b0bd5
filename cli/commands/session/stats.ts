import type { StatsJson } from "../../../core/query/stats";
import { queryStats } from "../../../core/query/stats";
import { repairAndOpen } from "../../../core/record/open-session";
import { command, openConfigured } from "../../framework/command";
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

function statsLines(stats: StatsJson, colors: Colors): string[] {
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
    ...subAgentRows(stats),
    ["Net diff", `${count(diff.files, "file")}, ${showLineCounts(diff, colors)}`],
    ["Tools", count(stats.toolCalls, "call")],
    ...table(tools, [1]).map((line) => ["", line]),
  ]);
}

export default command({
  usage: "[SESSION]",
  details:
    "Tokens, time and tools count its own turns, undone ones and sub-agents included. The net diff is what its own\n" +
    "live turns changed, from before the first change of each file to after the last.",
  maxArgs: 1,
  options: {},
  examples: ["mendcode session stats", "mendcode session stats 3fa9c1 --json"],
  async run({ host, ui, args: [typed], flags }) {
    const stats = queryStats(repairAndOpen(await openConfigured(host), targetOf(flags, typed)));
    ui.result(stats, () => statsLines(stats, ui.colors));
  },
});
