import { nameUpToFive } from "../../core/base/errors";
import { preview } from "../../core/base/text";
import type { Cost } from "../../core/cost/price";
import type { Usage } from "../../core/model/transcript";
import type { Grouping, UsageJson, UsageRow, UsageTotal } from "../../core/query/usage";
import { quotePath } from "../../git/base/quote-path";
import { count, cut, roomAfter, showTokens, table } from "../terminal/text";
import { type Colors, inert, type Lines } from "../terminal/ui";
import { showDollars } from "./cost";

const HEADINGS = ["input", "output", "cache read", "cache write", "cost"];
const MIN_KEY_WIDTH = 12;
const MAX_KEY_WIDTH = 60;

/** A plus marks a cost that leaves out unpriced tokens. */
function figuresOf({ input, output, cacheRead, cacheWrite, cost, unpricedTokens }: Usage & Cost): string[] {
  const dollars = cost === null ? "unpriced" : showDollars(cost) + (unpricedTokens > 0 ? "+" : "");
  return [...[input, output, cacheRead, cacheWrite].map(showTokens), dollars];
}

/** Projects differ in how their paths end, so those lose their start. */
function keyOf({ key, title = "" }: UsageRow, by: Grouping, width: number, colors: Colors): string {
  if (by === "session") return cut(`${colors.yellow(inert(key))}  ${inert(preview(title))}`.trimEnd(), width);
  if (by !== "project") return cut(inert(preview(key)), width);
  const folders = inert(quotePath(key)).split("/");
  const endings = folders.map((_, from) => (from === 0 ? "" : "…/") + folders.slice(from).join("/"));
  return endings.find((ending) => Bun.stringWidth(ending) <= width) ?? cut(folders.at(-1) ?? "", width);
}

export function leftOut(total: UsageTotal): string[] {
  const { unpricedTokens, unpricedModels, turnsWithoutTokens, unrecordedSubAgents, runningTurns } = total;
  const models = nameUpToFive(unpricedModels.map((model) => inert(preview(model))));
  return [
    unpricedTokens > 0 && `${showTokens(unpricedTokens)} tokens of unpriced models: ${models}`,
    turnsWithoutTokens > 0 && `${count(turnsWithoutTokens, "turn")} with no recorded tokens`,
    unrecordedSubAgents > 0 && `${count(unrecordedSubAgents, "sub-agent")} with no recorded tokens`,
    runningTurns > 0 && count(runningTurns, "running turn"),
  ].flatMap((line) => line || []);
}

export function showUsage({ by, rows, total }: UsageJson, colors: Colors, width: number | undefined): Lines {
  const missing = leftOut(total).map((line) => `  ${line}`);
  if (rows.length === 0) return [`No tokens were recorded${missing.length > 0 ? ". There are:" : "."}`, ...missing];
  const room = roomAfter([HEADINGS, ...[...rows, total].map(figuresOf)], width);
  const keyWidth =
    width === undefined && by !== "session" ? room : Math.min(Math.max(room, MIN_KEY_WIDTH), MAX_KEY_WIDTH);
  const cells = [
    [by, ...HEADINGS].map(colors.dim),
    ...rows.map((row) => [keyOf(row, by, keyWidth, colors), ...figuresOf(row)]),
    ["total", ...figuresOf(total)].map(colors.bold),
  ];
  return [
    table(cells, [1, 2, 3, 4, 5]),
    "",
    `The cost is an estimate at API prices, not a bill.${missing.length > 0 ? " It leaves out:" : ""}`,
    ...missing,
  ];
}
