import {
  type Contender,
  describeContender,
  findContenders,
  patchesBetweenSessions,
  runCheck,
} from "../../core/family/compare";
import { preview } from "../../core/model/transcript";
import { command, openConfigured, UsageError } from "../command";
import { changesJson, patchText, showLineCounts, showPatches } from "../render/patch";
import { indent, showTokens, table } from "../render/text";
import { type Colors, inert } from "../ui";

const SHOWN_OUTPUT_LINES = 10;

function show(contenders: readonly Contender[], colors: Colors): string[] {
  const { bold, dim, green, red, yellow } = colors;
  const isChecked = contenders.some(({ check }) => check);
  const header = [
    "session",
    "title",
    "state",
    "turns",
    "files",
    "lines",
    "tokens",
    ...(isChecked ? ["check"] : []),
    "last answer",
  ];
  const rows = contenders.map((it) => [
    yellow(it.session),
    inert(preview(it.title, 30)),
    it.state,
    String(it.turns),
    String(it.files),
    showLineCounts(it, colors),
    showTokens(it.tokens),
    ...(it.check ? [it.check.exitCode === 0 ? green("passed") : red(`failed (${it.check.exitCode})`)] : []),
    inert(preview(it.lastAnswer, 60)),
  ]);
  const failures = contenders.flatMap(({ session, check }) =>
    check?.exitCode && check.output.trim()
      ? [
          "",
          bold(`The check in ${session} ended with:`),
          ...indent(inert(Bun.stripANSI(check.output))).slice(-SHOWN_OUTPUT_LINES),
        ]
      : [],
  );
  return [...table([header.map(dim), ...rows], [3, 4, 6]), ...failures];
}

export default command({
  usage: "[SESSION…] [--exec CMD] [--diff]",
  details:
    "By default, the current session's forks, or else its siblings. Files and lines count from the branch point.\nA check runs in the session's worktree, or in a scratch copy of its files if it has none. Exits 1 if any fails.",
  maxArgs: Number.POSITIVE_INFINITY,
  options: {
    exec: { value: "CMD", help: "Run this shell command on each session's files" },
    diff: { help: "Show how the files of two sessions differ" },
  },
  examples: ["mendcode compare", "mendcode compare --exec 'npm test'", "mendcode compare 3fa9c1 77b0e2 --diff"],
  async run({ host, ui, args, flags }) {
    const workspace = await openConfigured(host);
    const journals = findContenders(workspace, args, flags.session);
    const [first, second] = journals;
    if (flags.diff && journals.length !== 2)
      throw new UsageError(
        `--diff compares two sessions, and there are ${journals.length}.`,
        `Name two of: ${journals.map(({ id }) => id).join(", ")}`,
      );
    const patches = flags.diff && first && second ? patchesBetweenSessions(first, second) : undefined;
    const sessions: Contender[] = [];
    // One at a time, since checks may share ports and caches.
    for (const journal of journals) {
      if (flags.exec !== undefined && !ui.isJson) ui.remark(`Checking ${journal.id}…`);
      const check = flags.exec === undefined ? undefined : await runCheck(workspace, journal, flags.exec);
      sessions.push({ ...describeContender(journal, journals), check });
    }
    const diff = patches && { changes: changesJson(patches), patch: patchText(patches) };
    ui.result({ sessions, ...diff }, () => [
      ...show(sessions, ui.colors),
      ...(patches?.length ? ["", ...showPatches(patches, ui.colors)] : []),
    ]);
    return sessions.some(({ check }) => check?.exitCode) ? 1 : 0;
  },
});
