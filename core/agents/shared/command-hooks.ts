/** Hooks in the settings syntax that Claude Code, Codex and Gemini CLI share. */

import { basename } from "node:path";
import * as z from "zod/mini";
import { shellWord } from "../../base/shell-words";
import type { SetupResult } from "./adapter";
import type { SettingsFile } from "./settings-file";

const Group = z.looseObject({ hooks: z.optional(z.array(z.looseObject({ command: z.optional(z.unknown()) }))) });
const Settings = z.looseObject({ hooks: z.optional(z.record(z.string(), z.unknown())) });

/**
 * Stricter than a shell needs: a path with `@` is quoted. Codex approves a hook by a hash of its command, so quoting
 * one path differently would turn its hooks off until the user approved them again.
 */
const UNQUOTED_PROGRAM = /^[\w/.+-]+$/;

export interface HookSpec {
  matcher?: string;
  /** In the unit that the agent expects. */
  timeout: number;
  /** Appended to the command. */
  flag?: "--before-calls";
  /** Further fields of the hook's entry. */
  extra?: Record<string, unknown>;
}

export class CommandHooks {
  /** `events` are those to hook, by the agent's names for them. */
  constructor(
    private readonly file: SettingsFile,
    private readonly agent: string,
    private readonly events: Readonly<Record<string, HookSpec>>,
  ) {}

  install(program: string): SetupResult {
    const { file } = this;
    const ours = this.ours(program);
    const wanted = Object.entries(this.events).map(([event, spec]) => ({ event, group: this.groupFor(spec, program) }));
    const isThere = ({ event, group }: (typeof wanted)[number]) =>
      ours.some((hook) => hook.event === event && Bun.deepEquals(hook.group, group));
    if (ours.length === wanted.length && wanted.every(isThere)) return { file: file.path, changed: false };
    const isOriginalKnown = ours.length === 0 || file.hasBackup();
    this.takeOut(program);
    for (const { event, group } of wanted) file.set(["hooks", event, -1], group);
    const changed = file.saveWith();
    if (!isOriginalKnown) file.dropBackup();
    return { file: file.path, changed };
  }

  remove(): SetupResult {
    const changed = this.takeOut(process.execPath);
    if (changed) this.file.saveWithout();
    return { file: this.file.path, changed };
  }

  inspect(): { file: string; program: string; isComplete: boolean } | undefined {
    const ours = this.ours(process.execPath);
    const isComplete = Object.keys(this.events).every((event) => ours.some((hook) => hook.event === event));
    return ours[0] && { file: this.file.path, program: ours[0].program, isComplete };
  }

  /** Our hooks, last first, so that removing one does not move the others. */
  ours(program: string) {
    const ourCommand = new RegExp(
      `^(?:test -x .* \\|\\| exit 0; exec )?('.*'|\\S+) hook ${this.agent}(?: --before-calls)?$`,
    );
    const found = [...this.groups()].flatMap(([event, groups]) =>
      groups.flatMap((group, groupAt) =>
        (group.hooks ?? []).flatMap(({ command }, hookAt) => {
          const path = ourCommand.exec(String(command))?.[1]?.replace(/^'|'$/g, "").replaceAll("'\\''", "'");
          return path && (path === program || basename(path).includes("mendcode"))
            ? [{ event, group, groupAt, hookAt, program: path }]
            : [];
        }),
      ),
    );
    return found.reverse();
  }

  /** Beside the events there may be settings of the agent's own. Only the events that we hook have to be lists. */
  private groups(): Map<string, z.infer<typeof Group>[]> {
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
    for (const { event, groupAt, hookAt } of ours) {
      const all = this.groups();
      const groups = all.get(event);
      // Whatever holds nothing but this hook goes with it.
      const depth = groups?.[groupAt]?.hooks?.length !== 1 ? 5 : groups.length > 1 ? 3 : all.size > 1 ? 2 : 1;
      this.file.set(["hooks", event, groupAt, "hooks", hookAt].slice(0, depth), undefined);
    }
    return ours.length > 0;
  }

  private groupFor({ matcher, timeout, flag, extra }: HookSpec, program: string) {
    const quoted = shellWord(program, UNQUOTED_PROGRAM);
    // Without the test, a binary that is gone would exit 127, which Gemini CLI takes for a denial of every prompt.
    const command = `test -x ${quoted} || exit 0; exec ${quoted} hook ${this.agent}${flag ? ` ${flag}` : ""}`;
    const hooks = [{ type: "command", command, timeout, ...extra }];
    return matcher === undefined ? { hooks } : { matcher, hooks };
  }
}
