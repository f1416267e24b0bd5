import type { Permission } from "../drivers/shared/driver";
import type { LiveOutput } from "../model/messages";
import type { AskedQuestion, ToolInUse } from "../model/presence";
import type { DrivenPresence } from "../store/driven-presence";

/** Follows a driven turn's calls and questions, and calls `save` at each change. */
export class TurnPresence {
  private readonly calls = new Map<string, ToolInUse>();
  private readonly questions = new Set<AskedQuestion>();

  constructor(
    private readonly now: () => number,
    private readonly save: (presence: DrivenPresence) => void,
  ) {}

  follow(output: LiveOutput): void {
    if (output.type === "call") this.calls.set(output.id, { name: output.name, since: this.now() });
    else if (output.type === "result") this.calls.delete(output.id);
    else return;
    this.changed();
  }

  async whileAsking({ summary, call }: Permission, ask: () => Promise<boolean>): Promise<boolean> {
    const question: AskedQuestion = { kind: "permission", tool: call?.name, subject: summary, since: this.now() };
    this.questions.add(question);
    this.changed();
    const isAllowed = await ask().finally(() => this.questions.delete(question));
    // The wait is no part of the call's age, and not every agent says when a call starts.
    if (isAllowed && call) this.calls.set(call.id, { name: call.name, since: this.now() });
    this.changed();
    return isAllowed;
  }

  private changed(): void {
    this.save({ tool: [...this.calls.values()].at(-1), question: [...this.questions][0] });
  }
}
