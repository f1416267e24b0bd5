/**
 * Giving a model its own reasoning back over the OpenAI protocol, which has no place for it. Each server has added its
 * own: `reasoning_content`, `reasoning`, or OpenRouter's signed `reasoning_details`. The SDK writes only the first.
 */
import type { JSONObject } from "@ai-sdk/provider";
import { isFields } from "../../../git/base/schema";

/** The fields of a `reasoning_details` block whose text arrives in pieces. */
const STREAMED_FIELDS = ["text", "summary"];

type Fields = Record<string, unknown>;

function deltaOf(chunk: unknown): Fields {
  const [choice] = isFields(chunk) && Array.isArray(chunk.choices) ? chunk.choices : [];
  return isFields(choice) && isFields(choice.delta) ? choice.delta : {};
}

/** An encrypted block arrives whole, and several of them can have the same index. */
function continues(block: Fields, piece: Fields): boolean {
  return block.type === piece.type && block.index === piece.index && piece.type !== "reasoning.encrypted";
}

/** Collects the reasoning of one response from its raw chunks, to send it back in the fields in which it came. */
export class ReasoningEcho {
  private reasoning = "";
  private hasReasoningContent = false;
  private readonly details: Fields[] = [];

  add(chunk: unknown): void {
    const { reasoning, reasoning_content, reasoning_details } = deltaOf(chunk);
    if (typeof reasoning === "string") this.reasoning += reasoning;
    if (reasoning_content) this.hasReasoningContent = true;
    if (Array.isArray(reasoning_details)) for (const piece of reasoning_details.filter(isFields)) this.addDetail(piece);
  }

  /** A signature comes in a block's last piece, and is good only for the block's whole text. */
  private addDetail(piece: Fields): void {
    const block = this.details.at(-1);
    if (!block || !continues(block, piece)) {
      this.details.push({ ...piece });
      return;
    }
    for (const [name, value] of Object.entries(piece)) {
      if (value) block[name] = STREAMED_FIELDS.includes(name) ? `${block[name] ?? ""}${value}` : value;
    }
  }

  /** What to lay over the assistant's message as the SDK writes it. An undefined field is taken out. */
  fields(): JSONObject {
    return {
      ...(this.reasoning && !this.hasReasoningContent && { reasoning: this.reasoning, reasoning_content: undefined }),
      ...(this.details.length > 0 && { reasoning_details: this.details as JSONObject[] }),
    };
  }
}
