import { countUnrecorded } from "../../core/model/sub-agents";
import { type SubAgentLog, tokensIn } from "../../core/model/transcript";
import type { ShowJson, ShownTurn, TurnContent } from "../../core/query/show";
import type { RunningTurnJson, ShownRunningTurn } from "../../core/query/show-running";
import type { SubAgentJson } from "../../core/query/sub-agents";
import { quotePath } from "../../git/base/quote-path";
import { count, showTime } from "../terminal/text";
import { inert, type Lines, type Ui } from "../terminal/ui";
import { wrapWords } from "../terminal/wrap-words";
import { type ConversationStyle, showConversation } from "./conversation";
import { showPatches, showStat } from "./patch";
import { showProtectedChanges } from "./protected";
import { subAgentFacts, subAgentTitle } from "./sub-agent";
import { turnRemarks } from "./turn";

const DOUBTS: Record<string, string> = {
  foreign: "was changed by another session",
  git: "was changed by git",
};

export interface TurnDetail {
  full?: boolean;
  /** End with the turn's whole patch, in place of each call's diff. */
  patch?: boolean;
}

function subAgentHeading(log: SubAgentLog, number: number, { colors, width }: ConversationStyle): string[] {
  const title = colors.cyan(`◇ ${inert(subAgentTitle(log, number))}`);
  return wrapWords(`${title}  ${colors.dim(inert(subAgentFacts(log).join(", ")))}`, width);
}

export function showSubAgent(log: SubAgentLog & Pick<SubAgentJson, "number">, style: ConversationStyle): string[] {
  return [...subAgentHeading(log, log.number, style), ...showConversation(log.items, { ...style, isDelegated: true })];
}

/** With `full`, each sub-agent's conversation. Otherwise, how to open it. */
function subAgentLines({ turn, subAgents = [] }: TurnContent, style: ConversationStyle): string[] {
  return subAgents.flatMap((log, position) => {
    const number = position + 1;
    if (style.full) return ["", ...showSubAgent({ ...log, number }, style)];
    return [
      "",
      ...subAgentHeading(log, number, style),
      style.colors.dim(`  mendcode show ${turn} --sub-agent ${number}`),
    ];
  });
}

type Look = Pick<Ui, "colors" | "width">;
type AnyTurn = ShownTurn | ShownRunningTurn;

export function conversationStyle(shown: AnyTurn, { colors, width }: Look, detail: TurnDetail): ConversationStyle {
  const { ids: calls, patchesOf } = shown.calls();
  return {
    colors,
    width,
    full: detail.full ?? false,
    namesOnly: detail.patch,
    calls,
    patchesOf,
    folders: shown.folders,
  };
}

export function turnHeading(turn: ShowJson, { colors, width }: Look, lead = "Turn"): string[] {
  const { usage } = turn;
  const tokens = usage.output > 0 && `${tokensIn(usage)} tokens in, ${usage.output} out`;
  const unrecorded = countUnrecorded(turn.items, turn.subAgents ?? []);
  const uncounted = unrecorded > 0 && `${count(unrecorded, "sub-agent")} not counted`;
  const facts = [showTime(turn.at), turn.agent, turn.model, tokens, uncounted, ...turnRemarks(turn)]
    .filter(Boolean)
    .join(", ");
  const title = colors.bold(`${lead} ${turn.number}`) + (turn.label ? ` [${inert(turn.label)}]` : "");
  const heading = `${title}  ${colors.dim(turn.commit.slice(0, 10))}`;
  const oneLine = `${heading}  ${inert(facts)}`;
  return wrapWords(oneLine, width).length === 1 ? [oneLine] : [heading, inert(facts)];
}

export function runningHeading({ number, at, agent }: RunningTurnJson, { colors }: Look): string {
  return `${colors.bold(`Turn ${number}`)}  ${colors.yellow("running")}  ${showTime(at)}, ${inert(agent)}`;
}

/** What follows the conversation: the sub-agents, the error and the files. */
export function turnEnding(shown: AnyTurn, { colors, width }: Look, { full = false, patch }: TurnDetail): Lines {
  const { json: turn, patches, folders } = shown;
  const { error, paths = [] }: Partial<ShowJson> = turn;
  const protectedRows = showProtectedChanges(turn.protected ?? [], colors);
  const doubt = (owner: string) => DOUBTS[owner] ?? "may not be this turn's change";
  return [
    subAgentLines(turn, { colors, width, full, namesOnly: patch, folders }),
    ...(error ? ["", colors.red(inert(error.message))] : []),
    ...(patches.length > 0 ? ["", ...showStat(patches, colors)] : []),
    ...(protectedRows.length > 0 ? ["", ...protectedRows] : []),
    ...paths.map(({ path, owner }) => colors.dim(` ${quotePath(path)} ${doubt(owner)}`)),
    ...(patch && patches.length > 0 ? ["", showPatches(patches, colors)] : []),
  ];
}

export function showTurn(shown: AnyTurn, look: Look, detail: TurnDetail): Lines {
  const { json: turn } = shown;
  return [
    ...("running" in turn ? [runningHeading(turn, look)] : turnHeading(turn, look)),
    showConversation(turn.items, conversationStyle(shown, look, detail)),
    ...turnEnding(shown, look, detail),
  ];
}
