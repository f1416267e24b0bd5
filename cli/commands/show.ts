import { tokensIn } from "../../core/model/transcript";
import type { ShownTurn } from "../../core/query/show";
import { queryTurn } from "../../core/query/show";
import { repairAndOpen } from "../../core/record/open-session";
import { quotePath } from "../../git/base/quote-path";
import { command, openConfigured } from "../framework/command";
import { showConversation } from "../render/conversation";
import { showStat } from "../render/patch";
import { showProtectedChanges } from "../render/protected";
import { turnRemarks } from "../render/turn";
import { showTime } from "../terminal/text";
import type { Colors } from "../terminal/ui";
import { inert } from "../terminal/ui";

const DOUBTS: Record<string, string> = {
  foreign: "was changed by another session",
  git: "was changed by git",
};

function turnLines({ json: turn, patches, callIds }: ShownTurn, full: boolean, colors: Colors): string[] {
  const { bold, dim, red } = colors;
  const { usage, error } = turn;
  const tokens = usage.output > 0 && `${tokensIn(usage)} tokens in, ${usage.output} out`;
  const facts = [showTime(turn.at), turn.agent, turn.model, tokens, ...turnRemarks(turn)].filter(Boolean).join(", ");
  const title = bold(`Turn ${turn.number}`) + (turn.label ? ` [${inert(turn.label)}]` : "");
  const protectedRows = showProtectedChanges(turn.protected ?? [], colors);
  const doubt = (owner: string) => DOUBTS[owner] ?? "may not be this turn's change";
  return [
    `${title}  ${dim(turn.commit.slice(0, 10))}  ${inert(facts)}`,
    ...showConversation(turn.items, full, colors, callIds()),
    ...(error ? ["", red(inert(error.message))] : []),
    ...(patches.length > 0 ? ["", ...showStat(patches, colors)] : []),
    ...(protectedRows.length > 0 ? ["", ...protectedRows] : []),
    ...turn.paths.map(({ path, owner }) => dim(` ${quotePath(path)} ${doubt(owner)}`)),
  ];
}

export default command({
  usage: "[TURN] [--full]",
  maxArgs: 1,
  options: { full: { help: "Show all of each tool's input and output" } },
  examples: ["mendcode show", "mendcode show 3 --full"],
  async run({ host, ui, args: [name], flags }) {
    const journal = repairAndOpen(await openConfigured(host), flags.session);
    const shown = queryTurn(journal, name);
    ui.result(shown.json, () => turnLines(shown, flags.full ?? false, ui.colors));
  },
});
