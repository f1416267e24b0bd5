/** Our MCP server as an entry in an agent's JSON settings. */

import * as z from "zod/mini";
import { lstatIfPresent } from "../../../git/base/disk";
import { basename, isAbsolute, OWN_PROGRAM } from "../../../git/platform/paths";
import type { Workspace } from "../../store/workspace";
import type { McpSetup } from "./adapter";
import { setExcluded } from "./local-excludes";
import { SettingsFile } from "./settings-file";

const NAME = "mendcode";
const Fields = z.record(z.string(), z.unknown());
const Command = z.object({
  command: z.union([z.string(), z.array(z.string())]),
  args: z.optional(z.array(z.string())),
});

export interface McpEntry {
  /** From the worktree's root. */
  path: string;
  /** The key that holds the servers. */
  section: string;
  entryFor(program: string): object;
  /**
   * Settings for a file that we create. The agent would otherwise add them itself, and `init --remove` could then not
   * delete the changed file.
   */
  defaults?: Record<string, unknown>;
  /** Our hooks are in the same file. */
  holdsHooks?: boolean;
}

/**
 * Whether an entry runs exactly `/path/to/mendcode mcp`. An entry with another command or more arguments is the user's
 * own.
 */
export function isOurServer(entry: unknown): boolean {
  const { command = [], args = [] } = Command.safeParse(entry).data ?? {};
  const [program = "", ...rest] = [command, args].flat();
  return (
    isAbsolute(program) && (program === OWN_PROGRAM || basename(program).includes(NAME)) && rest.join(" ") === "mcp"
  );
}

export function mcpEntry({ path, section, entryFor, defaults = {}, holdsHooks }: McpEntry): McpSetup {
  const pathIn = ({ repository }: Workspace) => `${repository.root}/${path}`;
  const open = (workspace: Workspace) => {
    const file = new SettingsFile(workspace.repository, pathIn(workspace));
    const settings = Fields.safeParse(file.value()).data;
    const servers = settings && Fields.safeParse(settings[section] ?? {}).data;
    if (!servers) throw file.invalid(`${settings ? section : "its top level"} is not what the agent expects`);
    return { file, servers, entry: servers[NAME] };
  };
  return {
    file: pathIn,

    has: (workspace) => isOurServer(open(workspace).entry),

    add(workspace, program) {
      const { file, entry } = open(workspace);
      if (entry !== undefined && !isOurServer(entry)) return false;
      const wanted = { ...Fields.safeParse(entry).data, ...entryFor(program) };
      if (Bun.deepEquals(entry, wanted)) return false;
      // Only a file that we create is hidden from git. One that exists is the project's own.
      if (!lstatIfPresent(file.path)) {
        setExcluded(workspace.repository, path, true);
        for (const [key, value] of Object.entries(defaults)) file.set([key], value);
      }
      const isOriginalKnown = file.hasBackup() || (entry === undefined && !holdsHooks);
      file.set([section, NAME], wanted);
      file.saveWithOurs();
      if (!isOriginalKnown) file.dropBackup();
      return true;
    },

    remove(workspace) {
      setExcluded(workspace.repository, path, false);
      const { file, servers, entry } = open(workspace);
      if (!isOurServer(entry)) return false;
      file.set(Object.keys(servers).length > 1 ? [section, NAME] : [section], undefined);
      file.saveWithoutOurs();
      return true;
    },
  };
}
