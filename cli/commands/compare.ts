import { cachedRecap, recap } from "../../core/drivers/engine/recap";
import type { Compared } from "../../core/query/compare";
import { comparisonJson, patchesBetweenSessions, pricedContender } from "../../core/query/compare";
import { findContenders, runCheck } from "../../core/replay/compare";
import { command, openConfigured, UsageError } from "../framework/command";
import { showContenders, warningsOn } from "../render/compare";
import { showPatches } from "../render/patch";
import { CHECKOUT_OPTIONS, checkoutRequest, givenCheckoutOption } from "../shared/checkout-options";
import { columnsOf } from "../terminal/text";

export default command({
  usage: "[SESSION…] [--exec CMD [--setup CMD] [--no-copy]] [--diff] [--recap]",
  details:
    "By default, the latest group of the current session's forks, or else its siblings. Each fan-out is a group, and\n" +
    "the forks made by hand are another. An only fork is set beside its parent. Counts start at the branch point.\n" +
    "A check runs in the session's worktree. If it has none, a scratch copy gets your ignored files and the set-up.\n" +
    "--setup also runs in a fork's worktree, but never in your own. Exits 1 if any check fails.",
  highlights: true,
  maxArgs: Number.POSITIVE_INFINITY,
  options: {
    exec: { value: "CMD", help: "Run this shell command on each session's files" },
    ...CHECKOUT_OPTIONS,
    diff: { help: "Show how the files of two sessions differ" },
    recap: { help: "Have the small model recap each session that has turns of its own and no recap" },
  },
  examples: ["mendcode compare", "mendcode compare --exec 'npm test'", "mendcode compare 3fa9c1 77b0e2 --diff"],
  async run({ host, ui, args, flags }) {
    if (flags.exec?.trim() === "") throw new UsageError("--exec was given an empty command.");
    const stray = flags.exec === undefined ? givenCheckoutOption(flags) : undefined;
    if (stray) throw new UsageError(`--${stray} needs --exec.`);
    const workspace = await openConfigured(host);
    const journals = findContenders(workspace, args, flags.session);
    const [first, second] = journals;
    if (flags.diff && journals.length !== 2)
      throw new UsageError(
        `--diff compares two sessions, and there are ${journals.length}.`,
        `Name two of: ${journals.map(({ id }) => id).join(", ")}`,
      );
    const patches = flags.diff && first && second ? patchesBetweenSessions(first, second) : undefined;
    const sessions: Compared[] = [];
    using checkout = await checkoutRequest({ host, ui }, flags);
    // One at a time, since checks may share ports and caches.
    for (const journal of journals) {
      const contender = await pricedContender(journal, journals);
      let summary = cachedRecap(journal);
      // A parent is recapped for its earlier turns, but a fork that has done nothing has only those to tell of.
      const isParent = journals.some(({ state }) => state.parent?.session === journal.id);
      const hasWork = contender.turns > 0 || (isParent && journal.state.last > 0);
      if (flags.recap && !summary && hasWork) {
        if (!ui.isJson) ui.remark(`Recapping ${journal.id}…`);
        summary = await recap(workspace, journal);
      }
      if (flags.exec !== undefined && !ui.isJson) ui.remark(`Checking ${journal.id}…`);
      const check = flags.exec === undefined ? undefined : await runCheck(workspace, journal, flags.exec, checkout);
      sessions.push({ ...contender, check, recap: summary?.text });
    }
    ui.result(comparisonJson(sessions, patches), () => [
      ...showContenders(sessions, ui.colors, columnsOf(ui, host.env)),
      ...(patches
        ? ["", patches.length > 0 ? `From ${first?.id} to ${second?.id}:` : "Their files are the same."]
        : []),
      showPatches(patches ?? [], ui.colors),
    ]);
    for (const warning of ui.isJson ? [] : sessions.flatMap(warningsOn)) ui.remark(`warning: ${warning}`);
    return sessions.some(({ check }) => check?.exitCode) ? 1 : 0;
  },
});
