/** Running an agent for one turn without its screen. Each agent's `headless.ts` is loaded only by `send`. */
import * as z from "zod/mini";
import type { Environment } from "../../../git/base/environment";
import type { LiveOutput } from "../../model/messages";
import type { Outcome } from "../../model/transcript";
import type { Place } from "./adapter";

export interface HeadlessPrompt {
  /** Each message, with its text attachments. An agent that takes only one text gets them joined. */
  texts: string[];
  /** Images and documents, each also written to a file. */
  files: { path: string; mime: string; content: Buffer }[];
}

export interface HeadlessStart extends HeadlessPrompt {
  /** The arguments that would open the conversation interactively. */
  args: string[];
  place: Place;
  model?: string;
  /** The file with our hooks, if the agent would not load it by itself. */
  unapprovedHooks?: string;
}

export type HeadlessEvent =
  | LiveOutput
  | { type: "ended"; outcome: Outcome; error?: string }
  /** A line to write to stdin, for which the agent is waiting. */
  | { type: "answer"; line: string };

export interface Headless {
  /** The MIME types of the attachments that the agent takes, besides text. */
  takes: RegExp;
  /** True if `start` can make the agent load `unapprovedHooks` without trusting anything else in the project. */
  loadsHooksByName?: boolean;
  /**
   * The arguments must never widen what the agent is allowed to do. The prompt goes in `input`, which is written to
   * stdin, because `ps` shows arguments to other users.
   */
  start(start: HeadlessStart): { args: string[]; input: string; env?: Environment };
  /** Throws a `UserError` if the agent cannot run like this. No turn has begun yet. */
  check?(env: Environment): void;
  /** True if `input` only opens an exchange, which the reader's answers carry on. Stdin then stays open until `ended`. */
  converses?: boolean;
  /**
   * Input that adds a message to the running turn, after its current tool calls. If an agent has this, its stdin stays
   * open until `ended`.
   */
  steer?(prompt: HeadlessPrompt): string;
  /** Input that stops the turn, for an agent whose log a signal would leave unfinished. */
  interrupt?: string;
  /** Makes a function that turns each JSON line of one run's output into events. */
  reader(start: HeadlessStart): (line: unknown) => HeadlessEvent[];
  /** Where the agent has put the log of a new conversation. */
  findLog?(nativeId: string, place: Place): string | undefined;
}

/** A text field of an event. One of another type, in a later version of the agent, counts as absent. */
export function looseText(): z.ZodMiniCatch<z.ZodMiniOptional<z.ZodMiniString<string>>> {
  return z.catch(z.optional(z.string()), undefined);
}

/** The text of a tool's result: a string, or a list of blocks. */
export function resultText(content: unknown): string {
  const blocks = z.array(z.object({ text: looseText() })).safeParse(content).data;
  return typeof content === "string" ? content : (blocks?.map(({ text }) => text ?? "").join("") ?? "");
}

export function modelFlag(model: string | undefined): string[] {
  return model ? ["--model", model] : [];
}
