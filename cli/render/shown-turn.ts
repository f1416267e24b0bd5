import { countUnrecorded } from "../../core/model/sub-agents";
import { type SubAgentLog, tokensIn } from "../../core/model/transcript";
import type { ShownTurn } from "../../core/query/show";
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
function subAgentLines({ turn, subAgents = [] }: ShownTurn["json"], style: ConversationStyle): string[] {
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

export function showTurn(shown: ShownTurn, { colors, width }: Ui, { full = false, patch }: TurnDetail): Lines {
  const { json: turn, patches, folders } = shown;
  const { bold, dim, red } = colors;
  const { usage, error } = turn;
  const tokens = usage.output > 0 && `${tokensIn(usage)} tokens in, ${usage.output} out`;
  const unrecorded = countUnrecorded(turn.items, turn.subAgents ?? []);
  const uncounted = unrecorded > 0 && `${count(unrecorded, "sub-agent")} not counted`;
  const facts = [showTime(turn.at), turn.agent, turn.model, tokens, uncounted, ...turnRemarks(turn)]
    .filter(Boolean)
    .join(", ");
  const title = bold(`Turn ${turn.number}`) + (turn.label ? ` [${inert(turn.label)}]` : "");
  const heading = `${title}  ${dim(turn.commit.slice(0, 10))}`;
  const oneLine = `${heading}  ${inert(facts)}`;
  const protectedRows = showProtectedChanges(turn.protected ?? [], colors);
  const doubt = (owner: string) => DOUBTS[owner] ?? "may not be this turn's change";
  const { ids: calls, patchesOf } = shown.calls();
  return [
    ...(wrapWords(oneLine, width).length === 1 ? [oneLine] : [heading, inert(facts)]),
    showConversation(turn.items, { colors, width, full, namesOnly: patch, calls, patchesOf, folders }),
    subAgentLines(turn, { colors, width, full, namesOnly: patch, folders }),
    ...(error ? ["", red(inert(error.message))] : []),
    ...(patches.length > 0 ? ["", ...showStat(patches, colors)] : []),
    ...(protectedRows.length > 0 ? ["", ...protectedRows] : []),
    ...turn.paths.map(({ path, owner }) => dim(` ${quotePath(path)} ${doubt(owner)}`)),
    ...(patch && patches.length > 0 ? ["", showPatches(patches, colors)] : []),
  ];
}
