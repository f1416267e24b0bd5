/** What the suites that run on every agent need to know of one. Each adapter has a file here under its name. */
import { ADAPTERS } from "../../../core/agents/registry";
import type { ScriptedServer } from "../../support/agents/scripted-server";
import type { Sandbox } from "../../support/sandbox";
import type { Rig } from "../user-rig";

/** What `mendcode resume --json` prints. */
export type Ready = { argv: string[]; directory: string; nativeId: string };

export interface Driver {
  /** In a project where `init` has run, with every tool allowed. */
  rig: AsyncDisposable & { repo: Sandbox; model: ScriptedServer<unknown> };
  /** The parts of a scripted reply. */
  think(text: string): object[];
  say(text: string): object[];
  shell(command: string): object[];
  /** Adds a file that holds the line "new" to the project, with the agent's own tool for that. */
  addFile(name: string): object[];
  /**
   * One turn, in `ready.directory` or else in a new conversation. `files` are attached in the agent's own way, or else
   * named with `@`. It may throw for a prompt that a hook has answered.
   */
  ask(ready: Ready | undefined, prompt: string, steps, files?: string[]): Promise<unknown>;
  /** For a driver whose agent stays open between turns: has it load the hooks that were installed since. */
  reload?(): Promise<unknown>;
  compact(ready: Ready): Promise<unknown>;
  /** The newest request, as a flat list of all that the model reads. */
  request(): unknown[];
}

export interface Profile {
  start(): Driver;
  /** A project with no `init`, and a user whose own settings allow a shell. */
  asUser(): Rig;
  /** The arguments with which a user runs one prompt, which follows them. */
  onePrompt: string[];
  /** What undoes at its prompt, if `mend undo` does not. */
  undoCommand?: string;
  /** The tool that the board names while `send` runs a command, if it names one. */
  shellTool?: string;
  /** What the model gets of an image that `send` attaches. By default, its content. */
  attachedImage?: RegExp;
  /** Whether a mentioned file's content reaches the model, and not just its name. */
  pastesFiles: boolean;
  /** An entry of a request that holds reasoning, signed or encrypted where the API does that. */
  reasoning: RegExp;
  /** The entries that a rebuild may send at another place in the request, as docs/agents.md says. */
  mayMove?: RegExp;
  /** The entries that a rebuild leaves out, as docs/agents.md says. */
  leftOut?: RegExp;
  /** It takes many seconds to start, and a relative that shares its adapter takes every test. */
  isSlowRelative?: boolean;
}

export const PROFILES: Record<string, Profile> = Object.fromEntries(
  await Promise.all(ADAPTERS.map(async ({ name }) => [name, (await import(`./${name}`)).profile])),
);

export const AGENTS = Object.keys(PROFILES);

/** For `test.skipIf`, in the tests that a slow relative takes only with MENDCODE_EVERY_AGENT. */
export const isSpared = (name: string) => Boolean(PROFILES[name].isSlowRelative) && !process.env.MENDCODE_EVERY_AGENT;

export const rigFor = (name: string): Rig => PROFILES[name].asUser();
