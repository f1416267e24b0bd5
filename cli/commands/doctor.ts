import { worthShowing } from "../../core/query/agent-health";
import { nothingRecorded, workspaceAt } from "../../core/store/workspace";
import { CHECKS, diagnose, type Problem } from "../../core/upkeep/doctor";
import type { DiagnosisJson } from "../../core/upkeep/json";
import { diagnosisJson } from "../../core/upkeep/json";
import { discover } from "../../git/repository/discovery";
import { lockHolder, waitOnlyBriefly } from "../../git/repository/lock";
import { command } from "../framework/command";
import { describeDiskUsage, describeLargeFiles } from "../render/disk-usage";
import { count, showBytes, showTime, table } from "../terminal/text";
import { type Colors, inert } from "../terminal/ui";

const SHOWN_FAULTS = 10;

function show(
  { problems, fixed, agents, faults, versions, sizes, disk, memory }: DiagnosisJson,
  { green, red, yellow }: Colors,
): string[] {
  const details: Partial<Record<Problem["check"], string>> = {
    versions: `mendcode ${versions.mendcode}, format ${versions.format}, Bun ${versions.bun}, git ${versions.git ?? "not on PATH"}`,
    refs: `${count(sizes.sessions, "session")}, stored as ${versions.refStorage}`,
    objects: `${showBytes(sizes.objectBytes)} in the whole repository: ${sizes.looseObjects} loose, ${count(sizes.packs, "pack")}, ${versions.objectFormat}`,
    caches: `${showBytes(sizes.cacheBytes)}, of which ${showBytes(sizes.indexBytes)} is the index`,
    hooks: worthShowing(agents)
      .map(
        ({ title, state, problem }) =>
          `${title}: ${state === "not_set_up" && problem ? "turned off" : state.replaceAll("_", " ")}`,
      )
      .join(", "),
  };
  const rows = CHECKS.flatMap((check) => {
    const found = problems.filter((problem) => problem.check === check);
    return [
      ...fixed
        .filter((problem) => problem.check === check)
        .map(({ message }) => [check, yellow("fixed"), inert(message)]),
      ...found.map(({ message, hint }) => [check, red("problem"), inert(hint ? `${message} ${hint}` : message)]),
      ...(found.length === 0 ? [[check, green("ok"), details[check] ?? ""]] : []),
    ];
  });
  const logged = faults
    .slice(-SHOWN_FAULTS)
    .map(({ at, message }) => ["log", yellow("fault"), `${showTime(at)}  ${inert(message)}`]);
  const [total, ...parts] = describeDiskUsage(disk);
  const space = [
    ["disk", "", total],
    ...parts.map((part) => ["", "", `  ${part}`]),
    ...describeLargeFiles(disk, 0).map((line) => ["disk", "", line]),
  ];
  return table([
    ...rows,
    ...space,
    ["memory", "", `${showBytes(memory.peakBytes)} at the peak of this check`],
    ...logged,
  ]);
}

export default command({
  usage: "[--fix]",
  details: "Reads every recorded object, so it takes a while on a long history. Exits 1 if a problem remains.",
  maxArgs: 0,
  options: { fix: { help: "Repair what can be repaired, and clear the log of faults" } },
  examples: ["mendcode doctor", "mendcode doctor --fix"],
  async run({ host, ui, flags }) {
    const location = discover(host.cwd, host.env);
    if (!location) throw nothingRecorded();
    const workspace = await workspaceAt(host, location);
    // The check needs the lock. If a stopped process has that, naming it is the diagnosis.
    if (!flags.fix && lockHolder(workspace.repository)?.stopped) waitOnlyBriefly();
    const diagnosis = await diagnose(workspace, flags.fix ?? false);
    const json = diagnosisJson(diagnosis);
    ui.result(json, () => show(json, ui.colors));
    if (!flags.fix && json.problems.some(({ fixable }) => fixable)) ui.hint("Run `mendcode doctor --fix` to repair.");
    return json.ok ? 0 : 1;
  },
});
