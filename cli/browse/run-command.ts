/** The browser acts by running the real commands, so it has the same rules and messages as they do. */
import { Refusal } from "../../core/history/refusal";
import type { Host } from "../../core/store/workspace";
import type { Command, Context, Options } from "../framework/command";
import type { Choice } from "../screen/dialog";
import type { Row } from "../screen/rows";
import type { Screen } from "../screen/screen";
import { eachLine, inert, type Lines, Ui } from "../terminal/ui";

export interface Actor {
  host: Host;
  screen: Screen;
  /** What has been done. It is printed when the screen closes, as the commands would have printed it. */
  log: string[];
}

export interface Action extends Choice {
  /** A number is the status with which the browser ends. */
  run(actor: Actor, row: Row): Promise<unknown>;
}

export interface Output {
  json: { session?: string };
  lines: string[];
}

export interface Invocation<O extends Options> {
  command: Command<O>;
  args?: string[];
  flags: Context<O>["flags"];
}

export const CANCEL: Choice = { key: "n", label: "Cancel" };

/** Collects what a command would print, and never lets it prompt. */
class KeepingUi extends Ui {
  readonly output: Output = { json: {}, lines: [] };

  override result(json: Output["json"], lines: () => Lines): void {
    this.output.json = json;
    this.output.lines = [...eachLine(lines()), ...this.output.lines];
  }

  override print(text: string): void {
    this.output.lines.push(text);
  }

  override remark(text: string): void {
    this.print(inert(text));
  }

  override async canPrompt(): Promise<boolean> {
    return false;
  }
}

/** The same for a command that has been given the terminal. */
export class ScreenUi extends KeepingUi {
  override async canPrompt(): Promise<boolean> {
    return true;
  }
}

export async function outputOf<O extends Options>(
  { host, screen }: Actor,
  invocation: Invocation<O>,
  ui = new KeepingUi(false, screen.theme),
): Promise<Output> {
  await invocation.command.run({ host, ui, args: invocation.args ?? [], rest: [], flags: invocation.flags });
  return ui.output;
}

export async function perform<O extends Options>(
  actor: Actor,
  invocation: Invocation<O>,
  ui?: ScreenUi,
): Promise<Output> {
  const output = await outputOf(actor, invocation, ui);
  actor.log.push(output.lines.join("\n"));
  actor.screen.tell(Bun.stripANSI(output.lines[0] ?? ""));
  return output;
}

/** Turns a refusal into a question, and its answer into the command's flag. Undefined if the user gives up. */
export async function despiteConflicts<O extends Options, T>(
  actor: Actor,
  invocation: Invocation<O>,
  attempt: (invocation: Invocation<O>) => Promise<T>,
): Promise<T | undefined> {
  try {
    return await attempt(invocation);
  } catch (error) {
    if (!(error instanceof Refusal && "force" in invocation.command.options)) throw error;
    const { gentler, message } = error;
    const choices = [
      ...(gentler ? [{ key: "k", label: gentler.keepUnknown ? "Keep those changes" : "Keep my edits" }] : []),
      { key: "o", label: "Overwrite them", note: "a copy is saved" },
      CANCEL,
    ];
    const question = { title: "Conflict", isProblem: true, body: [inert(message)], choices };
    const answer = await actor.screen.ask({ ...question, cursor: choices.length - 1 });
    if (answer !== "k" && answer !== "o") return undefined;
    const gently = {
      ...(gentler?.keepUnknown && { "keep-unknown": true }),
      ...(gentler?.onConflict && { merge: true }),
    };
    const flags = { ...invocation.flags, ...(answer === "o" ? { force: true, merge: undefined } : gently) };
    return despiteConflicts(actor, { ...invocation, flags }, attempt);
  }
}

/**
 * Shows the command's dry run, and runs it on a yes. Should the history or the files have changed meanwhile, it asks
 * again, so that nothing is done that was not shown.
 */
export function confirmAndPerform<O extends Options>(
  actor: Actor,
  verb: string,
  first: Invocation<O>,
): Promise<Output | undefined> {
  return despiteConflicts(actor, first, async (invocation) => {
    const choices = [{ key: "y", label: verb }, CANCEL];
    for (let agreed: string[] | undefined; ; ) {
      const { lines } = await outputOf(actor, { ...invocation, flags: { ...invocation.flags, "dry-run": true } });
      if (Bun.deepEquals(lines, agreed)) return perform(actor, invocation);
      const title = agreed ? `Something has changed. ${verb}?` : `${verb}?`;
      if ((await actor.screen.ask({ title, body: lines, choices, cursor: 1 })) !== "y") return undefined;
      agreed = lines;
    }
  });
}
