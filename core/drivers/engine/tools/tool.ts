import type { LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import * as z from "zod/mini";
import type { DrivenTurn, Permission } from "../../shared/driver";

/** A call that failed in a way that the model can act on. A `UserError` or the system's refusal counts as one too. */
export class ToolError extends Error {}

/** A call that has been checked and has changed nothing yet. */
export interface PlannedCall {
  permission?: Permission;
  /** The files that it will write, relative to the worktree's root. */
  paths?: string[];
  run(): string | Promise<string>;
}

interface Definition<Input> {
  name: string;
  /**
   * Which files the tool may change. If a call of a "named" tool fails, the later calls of the same response are
   * skipped.
   */
  writes?: "named" | "anywhere";
  plan(input: Input, turn: DrivenTurn): PlannedCall | Promise<PlannedCall>;
}

export interface Tool extends Definition<unknown> {
  declaration: LanguageModelV3FunctionTool;
}

export function defineTool<Input>(
  tool: Definition<Input> & { description: string; input: z.ZodMiniType<Input> },
): Tool {
  const { name, description, writes, input } = tool;
  const schema = z.toJSONSchema(input, { target: "draft-7", io: "input" });
  const inputSchema = { ...schema, $schema: undefined } as LanguageModelV3FunctionTool["inputSchema"];
  return {
    name,
    writes,
    declaration: { type: "function", name, description, inputSchema },
    plan: (value, turn) => tool.plan(input.parse(value, { error: z.locales.en().localeError }), turn),
  };
}
