import type { Fields } from "../shared/fields";

/** What tells opencode and its forks apart. They share their plugin interface, messages, database and commands. */
export interface Variant {
  /** Also names its command, its folders under `~/.config` and `~/.local/share`, its database and its settings file. */
  name: string;
  title: string;
  /** Its folder in a project. */
  folder: string;
  /** As in `ProjectFiles`. */
  holdsState?: boolean;
  /** What the names of its environment variables begin with. */
  prefix: string;
  /** The `$schema` that it adds to a settings file without one. */
  settingsSchema: string;
  /** What it writes in `folder` for itself, besides its plugin package. */
  ownState?: readonly string[];
  /** Globs of further files that limit what it may do. */
  rules?: readonly string[];
  /** Its own tools that never write in the worktree. */
  readingTools?: readonly string[];
  /** For every command of its that mendcode runs without a screen. */
  env?: Readonly<Record<string, string>>;
  /** For `import` alone, which `resume` runs. */
  importEnv?: Readonly<Record<string, string>>;
  /** It asks Anthropic's API to drop thinking that no longer fits the conversation, which would else be refused. */
  dropsStaleThinking: boolean;
  /** Whether an export with this `info` may be its own. The first agent in the registry to say so gets the file. */
  mayHaveExported(info: Fields): boolean;
  /** The hashes of its plugin's released texts. See `Extension.released`. */
  releasedPlugins: readonly string[];
}
