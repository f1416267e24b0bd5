import { basename, dirname } from "node:path";
import * as z from "zod/mini";
import type { Workspace } from "../../workspace";
import type { AgentSetup } from "../adapter";
import { setExcluded } from "../local-excludes";
import { SettingsFile } from "../settings-file";
import { READING_TOOLS } from "./signals";

const SETTINGS = ".claude/settings.local.json";
const TOOL_EVENTS = ["PreToolUse", "PostToolUse", "PostToolUseFailure"];
const EVENTS = ["UserPromptSubmit", ...TOOL_EVENTS, "Stop", "StopFailure", "SessionEnd"];
const OUR_COMMAND = /^('.*'|\S+) hook claude(?: --before-calls)?$/;

const Group = z.looseObject({ hooks: z.optional(z.array(z.looseObject({ command: z.optional(z.unknown()) }))) });
const Settings = z.looseObject({ hooks: z.optional(z.record(z.string(), z.array(Group))) });

/** Claude Code applies the main checkout's local settings in its subfolders and linked worktrees too. */
function openSettings({ repository }: Workspace): SettingsFile {
  const { gitDir, commonDir, root } = repository.location;
  const main = gitDir !== commonDir && basename(commonDir) === ".git" ? dirname(commonDir) : root;
  return new SettingsFile(repository, `${main}/${SETTINGS}`);
}

function hooksIn(file: SettingsFile) {
  const parsed = Settings.safeParse(file.value());
  if (!parsed.success)
    throw file.invalid(`${parsed.error.issues[0]?.path.join(".") || "its top level"} is not what Claude Code expects`);
  return parsed.data.hooks ?? {};
}

/** Our hooks, last first, so that removing one does not move the others. */
function ourHooks(file: SettingsFile, program = "") {
  return Object.entries(hooksIn(file))
    .flatMap(([event, groups]) =>
      groups.flatMap((group, groupAt) =>
        (group.hooks ?? []).flatMap(({ command }, hookAt) => {
          const found = OUR_COMMAND.exec(String(command))?.[1]?.replace(/^'|'$/g, "").replaceAll("'\\''", "'");
          return found && (found === program || basename(found).includes("mendcode"))
            ? [{ event, group, groupAt, hookAt, program: found }]
            : [];
        }),
      ),
    )
    .reverse();
}

function removeHooks(file: SettingsFile, program?: string): boolean {
  const ours = ourHooks(file, program);
  for (const { event, groupAt, hookAt } of ours) {
    const hooks = hooksIn(file);
    const path = ["hooks", event, groupAt, "hooks", hookAt];
    // Whatever holds nothing but this hook goes with it.
    const isAlone = [hooks[event]?.[groupAt]?.hooks, hooks[event], Object.keys(hooks)].map(
      (list) => list?.length === 1,
    );
    file.set(path.slice(0, !isAlone[0] ? 5 : !isAlone[1] ? 3 : !isAlone[2] ? 2 : 1), undefined);
  }
  return ours.length > 0;
}

function groupFor(event: string, program: string) {
  const quoted = /^[\w/.+-]+$/.test(program) ? program : `'${program.replaceAll("'", "'\\''")}'`;
  const command = `${quoted} hook claude${event === "UserPromptSubmit" ? " --before-calls" : ""}`;
  const hooks = [{ type: "command", command, timeout: 60 }];
  return TOOL_EVENTS.includes(event) ? { matcher: `^(?!(?:${READING_TOOLS.join("|")})$)`, hooks } : { hooks };
}

export const setup: AgentSetup = {
  nextStep: "Start Claude Code in this project (restart it if it is running), and trust the folder if it asks.",

  install(workspace, program) {
    const file = openSettings(workspace);
    const ours = ourHooks(file, program);
    const isCurrent = (event: string) =>
      ours.some((hook) => hook.event === event && Bun.deepEquals(hook.group, groupFor(event, program)));
    setExcluded(workspace.repository, SETTINGS, true);
    if (ours.length === EVENTS.length && EVENTS.every(isCurrent)) return { file: file.path, changed: false };
    const isOriginalKnown = ours.length === 0 || file.hasBackup();
    removeHooks(file, program);
    for (const event of EVENTS) file.set(["hooks", event, -1], groupFor(event, program));
    const changed = file.saveWith();
    if (!isOriginalKnown) file.dropBackup();
    return { file: file.path, changed };
  },

  remove(workspace) {
    const file = openSettings(workspace);
    const changed = removeHooks(file, process.execPath);
    if (changed) file.saveWithout();
    setExcluded(workspace.repository, SETTINGS, false);
    return { file: file.path, changed };
  },

  inspect(workspace) {
    const file = openSettings(workspace);
    const ours = ourHooks(file, process.execPath);
    const isComplete = EVENTS.every((event) => ours.some((hook) => hook.event === event));
    return ours[0] && { file: file.path, program: ours[0].program, isComplete };
  },
};
