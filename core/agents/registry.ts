import { UserError } from "../errors";
import type { AgentAdapter } from "./adapter";
import { claude } from "./claude/adapter";

export const ADAPTERS: readonly AgentAdapter[] = [claude];

export function findAdapter(name: string): AgentAdapter | undefined {
  return ADAPTERS.find((adapter) => adapter.name === name);
}

export function requireAdapter(name: string): AgentAdapter {
  const adapter = findAdapter(name);
  if (adapter) return adapter;
  throw new UserError(
    "invalid_input",
    `mendcode has no adapter for "${name}".`,
    `Choose from: ${ADAPTERS.map((known) => known.name).join(", ")}. ` +
      `Any other tool can be recorded with \`mendcode run\` or \`mendcode turn\`.`,
  );
}
