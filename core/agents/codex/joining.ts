/** Codex logs most things twice: a row for the model, and an event for its screen. This makes one item of the two. */
import type { CallPart, Part, ResultPart, RowFile } from "../shared/reader/reader";

class Joiner {
  readonly parts = new Set<Part>();
  private readonly calls = new Map<string, CallPart>();
  /** An event gives a call's status, so the output row that follows must not replace it. */
  private readonly eventResults = new Map<string, ResultPart>();
  /** The script that is running, until the first call that it makes replaces it. */
  private script: CallPart | undefined;
  /** Those of the latest row for the model. A prompt's item is made from the event after that row. */
  private images: RowFile[] = [];

  add(part: Part): void {
    if (part.kind === "call") this.addCall(part);
    else if (part.kind === "result") this.addResult(part);
    else if (part.kind === "context") this.images = part.files ?? [];
    else if (part.kind === "prompt" && part.only === "screen")
      this.parts.add({ ...part, files: this.images.splice(0) });
    else this.parts.add(part);
  }

  /** Hooks report the calls that a script makes and not the script, so those calls take its place. */
  private addCall(call: CallPart): void {
    const known = call.only === "screen" ? this.calls.get(call.id) : undefined;
    if (known) {
      known.subAgent = call.subAgent ?? known.subAgent;
      return;
    }
    if (call.only === "screen" && this.script && !call.subAgent) {
      this.parts.delete(this.script);
      this.calls.delete(this.script.id);
      this.script = undefined;
    }
    if (call.isScript) this.script = call;
    call.id ||= `${call.tool.name}:${this.parts.size}`;
    this.calls.set(call.id, call);
    this.parts.add(call);
  }

  private addResult(result: ResultPart): void {
    if (!this.calls.has(result.id) || result.only === "model") return;
    if (result.only === "screen") this.eventResults.set(result.id, result);
    else if (result.id === this.script?.id) this.script = undefined;
    this.parts.add({ ...(this.eventResults.get(result.id) ?? result), files: result.files });
  }
}

export function join(parts: readonly Part[]): Part[] {
  const joiner = new Joiner();
  for (const part of parts) joiner.add(part);
  return [...joiner.parts];
}
