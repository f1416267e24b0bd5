/** Hooks in the settings syntax that Claude Code, Codex and Gemini CLI share, or in its flat form without groups. */

import type { JSONPath } from "jsonc-parser";
import * as z from "zod/mini";
import { type Environment, findHome } from "../../../git/base/environment";
import { platform } from "../../../git/platform/current";
import { basename, OWN_PROGRAM } from "../../../git/platform/paths";
import type { Installation, Place, SetupResult, UserSetup } from "./adapter";
import { type CommandSyntax, hookCommand, programOfHook } from "./hook-command";
import { type SettingsFile, usersSettings } from "./settings-file";

const Hook = z.looseObject({ command: z.optional(z.unknown()), args: z.optional(z.unknown()) });
const Group = z.extend(Hook, { hooks: z.optional(z.array(Hook)) });
const Settings = z.looseObject({
  version: z.optional(z.unknown()),
  hooks: z.optional(z.record(z.string(), z.unknown())),
});

export interface HookSpec extends CommandSyntax {
  matcher?: string;
  /** In the unit that the agent expects. */
  timeout?: number;
  /** Appended to the command. */
  flag?: "--before-calls";
  /** Turns are recorded without this hook, so settings that lack it count as complete. */
  isOptional?: boolean;
  /** The hook stands in the event's list by itself, in a file that needs `version: 1`. */
  isFlat?: boolean;
  /** Further fields of the hook's entry. */
  extra?: Record<string, unknown>;
}

type Group = z.infer<typeof Group>;

/** One of our hooks, which stands at `hooks[event][groupAt].hooks[hookAt]` in the settings. */
export interface InstalledHook {
  event: string;
  group: Group;
  groupAt: number;
  hookAt: number;
  /** The path of mendcode in its command. */
  program: string;
}

export class CommandHooks {
  /** `events` holds the events to hook, under the agent's names for them, such as `PreToolUse`. */
  constructor(
    private readonly file: SettingsFile,
    private readonly agent: string,
    private readonly events: Readonly<Record<string, HookSpec>>,
    private readonly isUsers = false,
  ) {}

  install(program: string): SetupResult {
    const { file } = this;
    const ours = this.ours(program);
    const wanted = Object.entries(this.events).map(([event, spec]) => ({ event, group: this.groupFor(spec, program) }));
    const isThere = ({ event, group }: (typeof wanted)[number]) =>
      ours.some((hook) => hook.event === event && Bun.deepEquals(hook.group, group));
    const missing = wanted.filter((hook) => !isThere(hook));
    const areOursRight = ours.length === wanted.length - missing.length;
    if (areOursRight && missing.length === 0) return { file: file.path, changed: false };
    const isOriginalKnown = ours.length === 0 || file.hasBackup();
    // Codex's approval of a hook holds only for its position, so hooks that are right stay where they are.
    if (!areOursRight) this.takeOut(program);
    const needsVersion = Object.values(this.events).some(({ isFlat }) => isFlat);
    if (needsVersion && Settings.parse(file.value()).version === undefined) file.set(["version"], 1);
    for (const { event, group } of areOursRight ? missing : wanted) file.set(["hooks", event, -1], group);
    const changed = file.saveWithOurs();
    if (!isOriginalKnown) file.dropBackup();
    return { file: file.path, changed };
  }

  remove(): SetupResult {
    const changed = this.takeOut(OWN_PROGRAM);
    if (changed) this.file.saveWithoutOurs();
    return { file: this.file.path, changed };
  }

  inspect(): Installation | undefined {
    const ours = this.ours(OWN_PROGRAM);
    const isComplete = Object.entries(this.events).every(
      ([event, { isOptional }]) => isOptional || ours.some((hook) => hook.event === event),
    );
    return ours[0] && { file: this.file.path, program: ours[0].program, isComplete };
  }

  /** Our hooks, last first, so that removing one does not move the others. */
  ours(program: string): InstalledHook[] {
    const found = [...this.groups()].flatMap(([event, groups]) =>
      groups.flatMap((group, groupAt) =>
        (group.hooks ?? [group]).flatMap((hook, hookAt) => {
          const path = programOfHook(hook, this.agent);
          return path && (path === program || basename(path).includes("mendcode"))
            ? [{ event, group, groupAt, hookAt, program: path }]
            : [];
        }),
      ),
    );
    return found.reverse();
  }

  /**
   * The groups of hooks for each event. `hooks` may also hold other settings of the agent's, so only the events that we
   * hook are required to be lists.
   */
  private groups(): Map<string, Group[]> {
    const settings = Settings.safeParse(this.file.value());
    if (!settings.success)
      throw this.file.invalid(
        `${settings.error.issues[0]?.path.join(".") || "its top level"} is not what the agent expects`,
      );
    return new Map(
      Object.entries(settings.data.hooks ?? {}).map(([event, value]) => {
        const groups = z.array(Group).safeParse(value).data;
        if (!groups && event in this.events) throw this.file.invalid(`hooks.${event} is not what the agent expects`);
        return [event, groups ?? []];
      }),
    );
  }

  private takeOut(program: string): boolean {
    const ours = this.ours(program);
    for (const hook of ours) this.file.set(this.pathToRemove(hook), undefined);
    return ours.length > 0;
  }

  /** A group, an event or the whole `hooks` section goes with the hook, if it holds nothing else. */
  private pathToRemove({ event, groupAt, hookAt }: InstalledHook): JSONPath {
    const events = this.groups();
    const groups = events.get(event) ?? [];
    if ((groups[groupAt]?.hooks?.length ?? 1) > 1) return ["hooks", event, groupAt, "hooks", hookAt];
    if (groups.length > 1) return ["hooks", event, groupAt];
    return events.size > 1 ? ["hooks", event] : ["hooks"];
  }

  private groupFor(spec: HookSpec, program: string): Group {
    const { matcher, timeout, flag, isFlat, extra } = spec;
    const args = ["hook", this.agent, ...(this.isUsers ? ["--global"] : []), ...(flag ? [flag] : [])];
    const hook = { type: "command", ...hookCommand(program, args, platform.hookShell, spec), timeout, ...extra };
    const group = isFlat ? hook : { hooks: [hook] };
    return matcher === undefined ? group : { matcher, ...group };
  }
}

/** The same hooks in the user's own settings. `approval` says what the agent wants before it runs them. */
export function userHooks(
  fileOf: (env: Environment) => string,
  agent: string,
  events: Readonly<Record<string, HookSpec>>,
  approval: (place: Place, hooks: CommandHooks, found: Installation) => string | undefined,
): UserSetup {
  const open = (env: Environment) => new CommandHooks(usersSettings(env, fileOf(env)), agent, events, true);
  return {
    files: (env) => [{ file: fileOf(env), what: "hooks" }],
    install: (env, program) => open(env).install(program),
    remove: (env) => open(env).remove(),
    inspect(place) {
      const hooks = findHome(place.env) === undefined ? undefined : open(place.env);
      const found = hooks?.inspect();
      return hooks && found && { ...found, approval: approval(place, hooks, found) };
    },
  };
}
