import type { Handover } from "../../core/context/briefing";
import { count, showTokens } from "../terminal/text";

/** Undefined if the agent has missed nothing. */
export function showHandover({ turns, omitted, tokens }: Handover): string | undefined {
  if (turns === 0)
    return omitted > 0 ? `Digests are turned off, so the agent is not told of ${count(omitted, "turn")}.` : undefined;
  return `The first prompt carries a digest of ${count(turns, "turn")}, about ${showTokens(tokens)} tokens${omitted > 0 ? `; ${omitted} older did not fit` : ""}.`;
}
