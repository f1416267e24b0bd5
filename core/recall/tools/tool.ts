import * as z from "zod/mini";
import { leadsOutside, relative, resolve } from "../../../git/platform/paths";
import { UserError } from "../../base/errors";
import { hasMarker, MARKER_EXPLANATION } from "../../secrets/markers";
import type { Access } from "../access";
import { safeValue } from "../shown";

export type Arguments = { session?: string; [name: string]: unknown };

interface Definition<Input> {
  name: string;
  description: string;
  input: z.ZodMiniType<Input>;
  /** Absent for a tool that only reads. An `online` tool changes a session and also uses the network. */
  changes?: "session" | "online";
  /** What the call would read that the user has not opened, for a caller that can ask them. The call itself refuses. */
  consent?(input: Input, access: Access): Promise<{ id: string; summary: string } | undefined>;
}

/** A tool for agents, served over MCP or by the built-in engine. It refuses by throwing a `UserError`. */
export interface RecallTool extends Definition<Arguments> {
  /** Returns JSON. `input` has to have passed the schema. */
  call(input: Arguments, access: Access): Promise<string>;
}

export function recallTool<Input extends Arguments>({
  run,
  ...definition
}: Definition<Input> & { run(input: Input, access: Access): object | Promise<object> }): RecallTool {
  const call: RecallTool["call"] = async (input, access) => {
    const result = safeValue(await run(input as Input, access), access.workspace.repository) as object;
    const json = JSON.stringify(result);
    return hasMarker(json) ? JSON.stringify({ ...result, redaction: MARKER_EXPLANATION }) : json;
  };
  return { ...definition, call };
}

/** An argument that may be left out. */
export function option<Schema extends z.ZodMiniType>(schema: Schema, description: string): z.ZodMiniOptional<Schema> {
  return z.optional(schema).check(z.describe(description));
}

export const TEXT = z.string().check(z.minLength(1));
export const NUMBER = z.int().check(z.minimum(1));
export const OFFSET = option(z.int().check(z.minimum(0)), "The nextOffset of an earlier result");
export const SESSION = option(TEXT, "A session's id (default: your own)");

export function worktreePath({ workspace: { repository } }: Access, file: string): string {
  const path = relative(repository.root, resolve(repository.root, file));
  if (!leadsOutside(path) && !path.includes("\0")) return path;
  throw new UserError("invalid_input", "That path is outside the worktree.", `Name one under ${repository.root}.`);
}
