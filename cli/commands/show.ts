import { patchesOfTurn } from "../../core/changes/diff";
import { callsOf } from "../../core/changes/turn-changes";
import { openSession } from "../../core/record/open-session";
import { findTurn } from "../../core/store/find-turn";
import { readTranscript } from "../../core/store/turn-commit";
import { quotePath } from "../../git/base/quote-path";
import { command, openConfigured } from "../framework/command";
import { showConversation } from "../render/conversation";
import { changesJson, showStat } from "../render/patch";
import { turnJson, turnRemarks } from "../render/turn";
import { showTime } from "../terminal/text";
import { inert } from "../terminal/ui";

export default command({
  usage: "[TURN] [--full]",
  maxArgs: 1,
  options: { full: { help: "Show all of each tool's input and output" } },
  examples: ["mendcode show", "mendcode show 3 --full"],
  async run({ host, ui, args: [name], flags }) {
    const workspace = await openConfigured(host);
    const { objects } = workspace.repository;
    const journal = openSession(workspace, flags.session);
    const turn = findTurn(journal, name);
    const { prompt, items, error, paths } = readTranscript(objects, turn);
    const patches = patchesOfTurn(objects, turn);
    const json = {
      session: journal.id,
      turn: turn.number,
      ...turnJson(turn),
      prompt,
      error,
      items,
      paths,
      changes: changesJson(patches),
    };
    ui.result(json, () => {
      const { bold, dim, red } = ui.colors;
      const { input, output, cacheRead, cacheWrite } = turn.usage;
      const tokens = output > 0 && `${input + cacheRead + cacheWrite} tokens in, ${output} out`;
      const facts = [showTime(turn.at), turn.agent, turn.model, tokens, ...turnRemarks(turn)]
        .filter(Boolean)
        .join(", ");
      const title = bold(`Turn ${turn.number}`) + (turn.label ? ` [${inert(turn.label)}]` : "");
      const doubt = (owner: string) =>
        owner === "foreign" ? "was changed by another session" : "may not be this turn's change";
      return [
        `${title}  ${dim(turn.spans[0].commit.slice(0, 10))}  ${inert(facts)}`,
        ...showConversation(items, flags.full ?? false, ui.colors, callsOf(objects, turn).calls),
        ...(error ? ["", red(inert(error.message))] : []),
        ...(patches.length > 0 ? ["", ...showStat(patches, ui.colors)] : []),
        ...paths.map(({ path, owner }) => dim(` ${quotePath(path)} ${doubt(owner)}`)),
      ];
    });
  },
});
