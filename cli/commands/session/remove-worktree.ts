import { userErrorOrThrow } from "../../../core/base/errors";
import { lastingWorkspace, type RemovedWorktree, removeForkWorktree } from "../../../core/forks/remove-worktree";
import { findSessionId } from "../../../core/store/sessions";
import { command, openConfigured } from "../../framework/command";
import { showRemoval } from "../../render/checkout";
import { nameSessionById } from "../../render/session-name";
import { targetsOf } from "./target";

export default command({
  usage: "[SESSION…] [--ignored]",
  details:
    "A worktree is removed only if all that is in it has been recorded, is an unchanged copy, or is a cache.\n" +
    "With several sessions, one that has to stay does not stop the others, and the exit status is 1.",
  maxArgs: Number.POSITIVE_INFINITY,
  options: { ignored: { help: "Also delete ignored files that are new or were changed there" } },
  examples: ["mendcode session remove-worktree 3fa9c1", "mendcode session remove-worktree 3fa9c1 77b0e2 --ignored"],
  async run({ host, ui, args, flags }) {
    const here = await openConfigured(host);
    const ids = new Set(targetsOf(flags, args).map((name) => findSessionId(here.repository, name)));
    const home = await lastingWorkspace(here);
    const sessions: (RemovedWorktree | { session: string; error: object })[] = [];
    for (const session of ids) {
      const name = nameSessionById(home.repository, session);
      try {
        const removed = await removeForkWorktree(home, session, flags.ignored ? "ignored" : "caches");
        const [headline, ...notes] = showRemoval(removed);
        ui.print([`${headline} Session ${name} keeps all its turns.`, ...notes].join("\n"));
        sessions.push(removed);
      } catch (error) {
        if (args.length <= 1) throw error;
        const { code, message, hint } = userErrorOrThrow(error);
        if (!ui.isJson) ui.remark(`error: ${name}: ${message}`);
        ui.hint(hint);
        sessions.push({ session, error: { code, message, hint } });
      }
    }
    ui.result(args.length > 1 ? { sessions } : sessions[0], () => []);
    return sessions.some((it) => "error" in it) ? 1 : 0;
  },
});
