import { openWorkspace } from "../../core/record/lock";
import { fetchSessions } from "../../core/transfer/share/fetch";
import { fetchJson } from "../../core/transfer/share/json";
import { openRemote } from "../../core/transfer/share/remote-sessions";
import { command, UsageError } from "../framework/command";
import { reportSharing, showSharedSessions } from "../render/sharing";
import { freeingDownloads } from "../shared/discarding";
import { count } from "../terminal/text";
import { inert } from "../terminal/ui";

export default command({
  usage: "[REMOTE] [SESSION…] [--deleted] [--no-forks]",
  details:
    "Gets all of the remote's sessions, or the named ones with the forks merged into them.\n" +
    "Each is checked before it is taken, and no file is changed.\n" +
    "A session that went on both here and there arrives as a fork of yours. REMOTE is a name, a URL or a path.",
  maxArgs: Number.POSITIVE_INFINITY,
  options: {
    deleted: { help: "Also bring back sessions that were deleted here" },
    "no-forks": { help: "Leave out the forks that were merged into the named sessions" },
  },
  examples: ["mendcode fetch", "mendcode fetch origin 3fa9c1", "mendcode fetch git@example.com:team/sessions.git"],
  async run({ host, ui, args: [given, ...typed], flags }) {
    const names = flags.session === undefined ? typed : [flags.session, ...typed];
    if (flags["no-forks"] && names.length === 0) throw new UsageError("--no-forks needs the name of a session.");
    const workspace = await openWorkspace(host, given !== undefined);
    const remote = openRemote(workspace, given, "fetch", await ui.canPrompt());
    using _downloads = freeingDownloads(ui, workspace);
    const sessions = fetchSessions(workspace, remote, { names, deleted: flags.deleted, noForks: flags["no-forks"] });
    const news = sessions.filter(({ status, notes }) => status !== "up_to_date" || notes.length > 0);
    const level = sessions.length - news.length;
    const label = inert(remote.label);
    const exitCode = reportSharing(ui, fetchJson(remote, sessions), () => {
      if (sessions.length === 0) return [`${label} has no sessions. \`mendcode push\` puts them there.`];
      const rest = level > 0 ? [`${count(level, "session")} already up to date with ${label}.`] : [];
      return news.length > 0 ? [`From ${label}:`, ...showSharedSessions(ui, news, "fetch"), ...rest] : rest;
    });
    const arrival = sessions.find(({ status }) => status === "new" || status === "forked");
    if (arrival && exitCode === 0) {
      const { id, status } = arrival;
      const next = status === "forked" ? `merge ${id}` : `fork -s ${id} --worktree`;
      ui.hint(`Read it with \`mendcode timeline ${id}\`, and take it up with \`mendcode ${next}\`.`);
    }
    if (names.length > 0 && sessions.some(({ status }) => status === "deleted"))
      ui.hint("Add --deleted to bring it back.");
    return exitCode;
  },
});
