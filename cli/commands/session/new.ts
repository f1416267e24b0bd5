import { createSession } from "../../../core/organise/create";
import type { TitleJson } from "../../../core/organise/json";
import { command, openConfigured, UsageError } from "../../framework/command";
import { inert } from "../../terminal/ui";

export default command({
  usage: "[TITLE]",
  details: "The next `run`, `send` or new conversation of an agent in this worktree is recorded in it.",
  maxArgs: 1,
  options: { title: { value: "TITLE", help: "The same as the argument" } },
  examples: ["mendcode session new 'Rate limits'"],
  async run({ host, ui, args: [typed], flags }) {
    if (flags.session !== undefined) throw new UsageError("A new session gets its own id, so this takes no --session.");
    if (typed !== undefined && flags.title !== undefined) throw new UsageError("Give the title once.");
    const { id, title } = createSession(await openConfigured(host, true), typed ?? flags.title);
    ui.result({ session: id, title } satisfies TitleJson, () => [
      `Started session ${id}${title ? `: ${inert(title)}` : "."}`,
    ]);
  },
});
