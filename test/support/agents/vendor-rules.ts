/**
 * What the vendors' APIs check of the reasoning that a request sends back. Each class remembers what its server has
 * issued, and `faultIn` gives the message of the 400 that the real API would answer with.
 */

const hashOf = (value: unknown) => Bun.hash(JSON.stringify(value)).toString(36);

/** The same content, whatever the order of its keys and wherever the cache is marked. */
export function canonical(value) {
  if (Array.isArray(value)) return value.map(canonical);
  if (typeof value !== "object" || value === null) return value;
  const keys = Object.keys(value).filter((key) => key !== "cache_control");
  return Object.fromEntries(keys.sort().map((key) => [key, canonical(value[key])]));
}

export const blocksIn = (content) =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);

/** Claude Code's first system block is a header for billing, which changes with the conversation's first message. */
export const systemIn = ({ system }) =>
  blocksIn(system).filter(({ text }) => !text.startsWith("x-anthropic-billing-header"));

/** Claude 5.1 and later. */
const CHECKS_PREFIX = /^claude-[a-z]+-(?:5-[1-9]|[6-9])/;

/**
 * https://platform.claude.com/docs/en/build-with-claude/preserved-thinking/prefix-checks
 *
 * A thinking block has to come back as it was signed. With newer models, `system`, `tools` and all the messages before
 * it have to be unchanged too, and no thinking may be missing between two blocks, unless the request says `drop_block`.
 */
export class ThinkingSignatures {
  private readonly issued: { signature: string; thinking: string; prefix: string; previous?: string }[] = [];

  /** The request's thinking blocks, each with what it follows. */
  private *thinkingIn(request, messages = request.messages) {
    const before = [systemIn(request), request.tools ?? []];
    let previous: string | undefined;
    for (const [at, { role, content }] of messages.entries()) {
      for (const [position, block] of blocksIn(content).entries()) {
        if (block.type !== "thinking") before.push([role, block]);
        else {
          yield { ...block, place: `messages.${at}.content.${position}`, prefix: hashOf(canonical(before)), previous };
          previous = block.signature;
        }
      }
    }
  }

  issue(request, reply: object[]): void {
    const all = [...this.thinkingIn(request, [...request.messages, { role: "assistant", content: reply }])];
    this.issued.push(...all.filter(({ place }) => place.startsWith(`messages.${request.messages.length}.`)));
  }

  faultIn(request): string | undefined {
    const checksPrefix =
      CHECKS_PREFIX.test(request.model) && request.thinking?.block_binding?.prefix_mismatch_behavior !== "drop_block";
    for (const { signature, thinking, place, prefix, previous } of this.thinkingIn(request)) {
      const invalid = `${place}: Invalid \`signature\` in \`thinking\` block.`;
      const signed = this.issued.filter((block) => block.signature === signature && block.thinking === thinking);
      if (signed.length === 0) return invalid;
      const fits = signed.some((block) => block.prefix === prefix && (!previous || block.previous === previous));
      if (checksPrefix && !fits)
        return `${invalid} The block is bound to a different conversation. Remove the block, or set \`thinking.block_binding.prefix_mismatch_behavior\` to "drop_block".`;
    }
    return undefined;
  }
}

/**
 * OpenAI's Responses API, as its errors show it. Encrypted content opens only for the organisation that it was made
 * for, and an item that is sent back under its id needs the reasoning item that came before it.
 */
export class EncryptedReasoning {
  private readonly owners = new Map<string, string>();
  /** By an item's id, that of its reasoning. */
  private readonly reasonings = new Map<string, string>();

  issue(account: string, output): void {
    for (const [at, { id, encrypted_content }] of output.entries()) {
      if (encrypted_content) this.owners.set(encrypted_content, account);
      if (output[at - 1]?.type === "reasoning") this.reasonings.set(id, output[at - 1].id);
    }
  }

  faultIn(account: string, { input }): string | undefined {
    const ids = new Set(input.map(({ id }) => id));
    for (const { id, type, encrypted_content } of input) {
      if (encrypted_content && this.owners.get(encrypted_content) !== account)
        return `The encrypted content for item ${id} could not be verified.`;
      const reasoning = this.reasonings.get(id);
      if (reasoning && !ids.has(reasoning))
        return `Item '${id}' of type '${type}' was provided without its required 'reasoning' item: '${reasoning}'.`;
    }
    return undefined;
  }
}

/** What a client may send where it has no signature. */
const NO_SIGNATURE = "skip_thought_signature_validator";

/**
 * https://docs.cloud.google.com/vertex-ai/generative-ai/docs/thought-signatures
 *
 * A signature has to come back as it was issued. With Gemini 3 and later, so has one on the first call of each step of
 * the current turn. Gateways report that another key's signature is refused, so that is assumed too.
 */
export class ThoughtSignatures {
  private readonly owners = new Map<string, string>();

  /** Returns the reply with a signature on its first call. */
  issue<Part extends { functionCall?: object }>(account: string, reply: Part[]): Part[] {
    const thoughtSignature = btoa(`thought ${this.owners.size}`);
    this.owners.set(thoughtSignature, account);
    const first = reply.find(({ functionCall }) => functionCall);
    return reply.map((part) => (part === first ? { ...part, thoughtSignature } : part));
  }

  faultIn(account: string, model: string, { contents }): string | undefined {
    const signatures = contents.flatMap(({ parts }) => parts.flatMap(({ thoughtSignature }) => thoughtSignature ?? []));
    if (signatures.some((signature) => signature !== NO_SIGNATURE && this.owners.get(signature) !== account))
      return "Corrupted thought signature.";
    if (!/^gemini-[3-9]/.test(model)) return undefined;
    const prompt = contents.findLastIndex(({ role, parts }) => role === "user" && parts.some(({ text }) => text));
    const calls = contents.slice(prompt).flatMap(({ parts }) => parts.find(({ functionCall }) => functionCall) ?? []);
    return calls.every(({ thoughtSignature }) => thoughtSignature)
      ? undefined
      : "Function call is missing a thought_signature in functionCall parts.";
  }
}
