import { openWorkspace } from "../../core/record/lock";
import { findSessionId, sessionIds } from "../../core/store/sessions";
import { nothingRecorded } from "../../core/store/workspace";
import { pushJson } from "../../core/transfer/share/json";
import { type PushPlan, planPush, sendPush } from "../../core/transfer/share/push";
import { openRemote } from "../../core/transfer/share/remote-sessions";
import { quotePath } from "../../git/base/quote-path";
import { command, UsageError } from "../framework/command";
import { Declined } from "../framework/declined";
import { reportSharing, showSharedSessions } from "../render/sharing";
import { confirmDeletion, requireYes } from "../shared/confirm";
import { freeingDownloads } from "../shared/discarding";
import { count } from "../terminal/text";
import { inert } from "../terminal/ui";

function isLeaving({ files, error }: PushPlan): boolean {
  return files !== undefined && !error;
}

async function confirmPush(): Promise<void> {
  await requireYes(
    "Push it?",
    new Declined("Cancelled. Nothing was sent.", "--no-files shares the conversation alone."),
  );
}

export default command({
  usage:
    "[REMOTE] [SESSION…] [--all] [--no-files] [--no-forks] [--replace] [--allow PATHS | --allow-sensitive] [--dry-run]",
  details:
    "Sends the current session, or the named ones, with the forks merged into them, after showing what will leave.\n" +
    "Snapshots are the whole source tree, and undone turns go too. REMOTE is a name, a URL or a path.\n" +
    "Credentials, ignored files and the plain text of filtered files are refused.",
  maxArgs: Number.POSITIVE_INFINITY,
  options: {
    all: { help: "Send every session" },
    "no-files": { help: "Send the conversation alone" },
    "no-forks": { help: "Leave out the forks that were merged into the sessions" },
    replace: { help: "Overwrite the remote's copy of the turns that it has, as after `purge`" },
    allow: { value: "PATHS", help: "Send these whatever the scan finds: .gitignore patterns, with commas between" },
    "allow-sensitive": { help: "Send all that the scan would refuse" },
    "dry-run": { help: "Only show what would leave, with every file" },
    yes: { short: "y", help: "Do not ask first" },
  },
  examples: ["mendcode push", "mendcode push origin 3fa9c1 --no-files", "mendcode push --all --dry-run"],
  async run({ host, ui, args: [given, ...typed], flags }) {
    const { all, replace, "no-files": noFiles, "allow-sensitive": allowSensitive, "dry-run": dryRun } = flags;
    const names = flags.session === undefined ? typed : [flags.session, ...typed];
    if (all && names.length > 0) throw new UsageError("Name sessions or give --all, not both.");
    const workspace = await openWorkspace(host);
    const { repository } = workspace;
    const wanted = names.length > 0 ? names : [undefined];
    const ids = all ? sessionIds(repository) : [...new Set(wanted.map((name) => findSessionId(repository, name)))];
    if (ids.length === 0) throw nothingRecorded();
    const canPrompt = await ui.canPrompt();
    const remote = openRemote(workspace, given, "push", canPrompt);
    using _downloads = freeingDownloads(ui, workspace);
    const planned = planPush(workspace, remote, {
      ids,
      noFiles,
      noForks: flags["no-forks"],
      replace,
      allow: flags.allow?.split(","),
      allowSensitive,
    });

    const leaving = planned.filter(isLeaving);
    const files = [...new Set(leaving.flatMap((parcel) => parcel.files ?? []))].sort();
    ui.print(
      [
        inert(`To ${remote.label}${remote.name ? ` (${remote.url})` : ""}:`),
        ...showSharedSessions(ui, planned, "push"),
      ].join("\n"),
    );
    if (leaving.length > 0) {
      const snapshots = "Snapshots hold the whole source tree, uncommitted files and undone turns included.";
      ui.print(noFiles ? "Only the conversation leaves, with whatever its tool calls read and wrote." : snapshots);
      if (dryRun && files.length > 0) ui.print(["New to the remote:", ...files.map(quotePath)].join("\n  "));
      const needsNoAnswer = dryRun ?? flags.yes;
      if (replace) await confirmDeletion(ui, needsNoAnswer, "Overwrite the remote's copy?");
      else if (canPrompt && !needsNoAnswer) await confirmPush();
    }

    const parcels = dryRun ? planned : sendPush(remote, planned);

    const sent = parcels.filter(isLeaving).length;
    return reportSharing(ui, pushJson(remote, parcels, dryRun), () => [
      sent > 0 ? `${dryRun ? "Would push" : "Pushed"} ${count(sent, "session")}.` : "Nothing was sent.",
    ]);
  },
});
