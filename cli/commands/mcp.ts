import { Access } from "../../core/recall/access";
import { callerSession } from "../../core/recall/caller";
import { findSessionId } from "../../core/store/sessions";
import { command, openConfigured } from "../framework/command";
import { serve } from "../mcp/server";
import { isTerminal } from "../terminal/ui";

export default command({
  usage: "[--session ID]",
  details:
    "An agent starts this itself, once `mendcode init --mcp` has registered it. It sees its own session, that one's\n" +
    "forks, and any that you mention as @thread:ID. For an agent that is not recorded, --session names its own.",
  maxArgs: 0,
  options: {},
  examples: ["mendcode mcp", "mendcode mcp --session 3fa9c1"],
  async run({ host, ui, flags }) {
    const named =
      flags.session === undefined ? undefined : findSessionId((await openConfigured(host)).repository, flags.session);
    if (await isTerminal(0))
      ui.remark("Serving MCP on stdin and stdout. `mendcode init --mcp` has your agents start this. Ctrl-D ends it.");
    await serve(
      async (meta, work) => {
        // Anew for each call: the session, and even the repository, may be younger than the server.
        const workspace = await openConfigured(host);
        try {
          return await work(new Access(workspace, named ?? (await callerSession(workspace, meta))));
        } finally {
          // Closes the packs that the call opened.
          workspace.repository.objects.rescan();
        }
      },
      (message) => ui.remark(`warning: ${message}`),
    );
  },
});
