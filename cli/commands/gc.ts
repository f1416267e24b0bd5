import { asUserError, messageOf } from "../../core/base/errors";
import { logFault } from "../../core/base/faults";
import { openWorkspace } from "../../core/record/lock";
import { clearUpKilledFanouts } from "../../core/send/fanout/clear-up";
import { emptyTrash } from "../../core/store/trash";
import type { Workspace } from "../../core/store/workspace";
import {
  type Expired,
  findExpired,
  objectBytes,
  packObjects,
  packWhileDue,
  recount,
  removeExpired,
} from "../../core/upkeep/gc";
import type { GcJson } from "../../core/upkeep/json";
import { type Upgrade, upgradeHistory } from "../../core/upkeep/upgrade";
import { command, exclusive, UsageError } from "../framework/command";
import { CONFIRM_OPTIONS, confirmDeletion } from "../shared/confirm";
import { count, showBytes, showTime, table } from "../terminal/text";
import { inert } from "../terminal/ui";

const SECONDS: Record<string, number> = { s: 1, min: 60, h: 3600, d: 86_400, w: 604_800, mo: 2_592_000, y: 31_536_000 };
const AGE =
  /^(\d+) *(?:(s)(?:ec(?:ond)?s?)?|(min)(?:ute)?s?|(h)(?:ours?)?|(d)(?:ays?)?|(w)(?:eeks?)?|(mo)(?:nths?)?|(y)(?:ears?)?)?$/;

/** A bare number is days. A bare `m` is refused, since minutes mistaken for months would delete too much. */
function parseAge(text: string): number {
  const [, amount, ...units] = AGE.exec(text.trim()) ?? [];
  if (amount === undefined)
    throw new UsageError(
      `"${text}" is not an age.`,
      `Give a number and one of ${Object.keys(SECONDS).join(", ")}, such as 30d.`,
    );
  return Number(amount) * (SECONDS[units.find(Boolean) ?? "d"] ?? 0) * 1000;
}

function summary({ sessions, copies, protectedVersions }: Expired): string {
  const versions = protectedVersions ? `, ${count(protectedVersions, "earlier version")} of protected files` : "";
  return `${count(sessions.length, "session")}${versions} and ${copies} safety ${copies === 1 ? "copy" : "copies"}`;
}

function listing(expired: Expired): string[] {
  const rows = expired.sessions.map(({ id, updatedAt, turns, title }) => [
    `  ${id}`,
    showTime(updatedAt),
    count(turns, "turn"),
    inert(title),
  ]);
  return [`This would remove ${summary(expired)}.`, ...table(rows)];
}

function packAndLogFault(workspace: Workspace): number {
  try {
    return packWhileDue(workspace);
  } catch (error) {
    // Busy means that another run is packing already.
    if (asUserError(error)?.code !== "busy")
      logFault(workspace.repository.cacheDir, workspace.host.now(), `gc --auto: ${messageOf(error)}`);
    throw error;
  }
}

function upgradeLines({ upgraded, notUpgraded }: Upgrade): string[] {
  const left = notUpgraded.map(({ id, reason }) => `Session ${id} was not upgraded. ${inert(reason)}`);
  return [`Upgraded ${count(upgraded.length, "session")}.`, ...left];
}

export default command({
  usage: "[--older-than AGE [--dry-run | --yes]] [--upgrade]",
  details:
    "Packing loses nothing, and also happens by itself in the background. It frees what `session delete` left.\n" +
    "Only --older-than deletes history. It spares sessions that are pinned or at work.\n" +
    "Earlier versions of protected files expire by themselves, after protect.days.",
  maxArgs: 0,
  options: {
    "older-than": { value: "AGE", help: "Also remove sessions and safety copies untouched for this long, such as 90d" },
    ...CONFIRM_OPTIONS,
    upgrade: { help: "Also rewrite format 1 history, so that `git log --all` lists it last" },
    auto: { help: "Pack only what has piled up, and log any fault" },
  },
  examples: ["mendcode gc", "mendcode gc --older-than 90d --dry-run"],
  async run({ host, ui, flags }) {
    exclusive(flags, "auto", "older-than");
    exclusive(flags, "auto", "upgrade");
    exclusive(flags, "dry-run", "upgrade");
    if (flags.session !== undefined) throw new UsageError("gc covers every session, so it does not take --session.");
    if (flags["dry-run"] && flags["older-than"] === undefined)
      throw new UsageError("--dry-run needs --older-than.", "Without it, gc deletes no history.");
    const cutoff = flags["older-than"] === undefined ? undefined : host.now() - parseAge(flags["older-than"]);
    const workspace = await openWorkspace(host);
    const { repository } = workspace;
    let removed: Expired = cutoff === undefined ? { sessions: [], copies: 0 } : findExpired(repository, cutoff);
    if (flags["dry-run"]) {
      ui.result({ ...removed, dryRun: true } satisfies GcJson, () => listing(removed));
      return;
    }
    const bytesBefore = objectBytes(repository);
    if (cutoff !== undefined && removed.sessions.length + removed.copies + (removed.protectedVersions ?? 0) > 0) {
      ui.print(listing(removed).join("\n"));
      await confirmDeletion(ui, flags.yes, `Remove ${summary(removed)} for good?`);
      removed = removeExpired(workspace, cutoff, removed);
    }
    const upgrade = flags.upgrade ? upgradeHistory(workspace) : undefined;
    if (!flags.auto) {
      await clearUpKilledFanouts(workspace);
      emptyTrash(workspace.repository);
    }
    const packed = flags.auto ? packAndLogFault(workspace) : packObjects(workspace);
    await recount(workspace, flags.auto ?? false);
    const bytesAfter = objectBytes(repository);
    ui.result({ ...removed, ...upgrade, packed, bytesBefore, bytesAfter } satisfies GcJson, () => [
      ...(cutoff === undefined ? [] : [`Removed ${summary(removed)}.`]),
      ...(upgrade ? upgradeLines(upgrade) : []),
      `Packed ${count(packed, "object")}. The repository's objects ` +
        `went from ${showBytes(bytesBefore)} to ${showBytes(bytesAfter)}.`,
    ]);
  },
});
