/** Running an agent for one turn without its screen. Each agent's `headless.ts` is loaded only by `send`. */
import * as z from "zod/mini";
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
  model?: string;
  /** The file with our hooks, if the agent would not load it by itself. */
  unapprovedHooks?: string;
}

export type HeadlessEvent =
  | LiveOutput
  | { type: "ended"; outcome: Outcome; error?: string }
  /** A line that the agent is waiting for on its input. */
  | { type: "answer"; line: string };

export interface Headless {
  /** The types of attachment that it takes, besides text. */
  takes: RegExp;
  /** `start` can have it load `unapprovedHooks` without trusting anything else. */
  loadsHooksByName?: boolean;
  /** Nothing here may widen what the agent is allowed to do. The prompt goes by `input`, out of sight of `ps`. */
  start(start: HeadlessStart): { args: string[]; input: string };
  /** Input that joins the running turn after its current tool calls. With it, the input stays open until `ended`. */
  steer?(prompt: HeadlessPrompt): string;
  /** Input that stops the turn, where a signal would not leave its log in order. */
  interrupt?: string;
  /** Makes the reader of one run's lines of JSON. */
  reader(): (line: unknown) => HeadlessEvent[];
  /** Where it has put the log of a new conversation. */
  findLog?(nativeId: string, place: Place): string | undefined;
}

/** A text field of an event. One of another type, in a later version of the agent, counts as absent. */
export function looseText() {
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
