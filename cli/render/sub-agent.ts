import { preview } from "../../core/base/text";
import type { DocumentSubAgent } from "../../core/model/session-document";
import { totalTokens } from "../../core/model/transcript";
import { count, showTokens } from "../terminal/text";

/** Such as "Sub-agent 1: Explore". It holds recorded text, which the caller has to make inert. */
export function subAgentTitle({ agent }: DocumentSubAgent, number: number): string {
  return `Sub-agent ${number}${agent ? `: ${preview(agent, 40)}` : ""}`;
}

/** These hold recorded text too. */
export function subAgentFacts({ model, usage, items }: DocumentSubAgent): string[] {
  const calls = items.filter(({ kind }) => kind === "tool").length;
  const facts = [
    model && preview(model, 40),
    count(calls, "call"),
    usage && `${showTokens(totalTokens(usage))} tokens`,
  ];
  return facts.flatMap((fact) => fact || []);
}
