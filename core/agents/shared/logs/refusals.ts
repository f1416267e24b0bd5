/** The errors with which an import refuses a source. */
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import type * as is from "../../../../git/base/schema";
import { UserError } from "../../../base/errors";
import type { Position, Source } from "./source";

type Path = readonly (string | number)[];

export function tooLarge(name: string, limit: number): UserError {
  return new UserError(
    "too_large",
    `${name} is over the import limit of ${limit} bytes.`,
    "Raise limits.importSize in your config.",
  );
}

export function invalid(name: string, line: number | undefined, cause: string): UserError {
  return new UserError(
    "invalid_input",
    `${name}${line === undefined ? "" : `, line ${line}`}: ${cause}.`,
    "Nothing was imported from it. Correct a copy of the file, or export it again.",
  );
}

/**
 * Runs `work`, and reports a stack overflow as bad input: valid JSON can nest more deeply than our code can recurse.
 */
export function withinDepth<T>(name: string, line: number | undefined, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof RangeError && error.message.includes("call stack"))) throw error;
    throw invalid(name, line, "a value here or further on is nested too deeply");
  }
}

function causeOfBadField(path: string): string {
  return `the field "${path}" is missing or not valid`;
}

export function badField(source: Source, line: number, path: string): UserError {
  return invalid(source.name, line, causeOfBadField(path));
}

/** Why a row does not fit its schema. Undefined if it does. */
export function causeOfFlaw(flaw: is.Flaw | undefined): string | undefined {
  return flaw && causeOfBadField(flaw.issues[0]?.path.join(".") ?? "");
}

/**
 * The error for a value of a known type that does not fit its schema. `within` is the path to the value in its
 * document, such as `["messages", 3]`.
 */
export function malformed(
  source: Source,
  position: Position,
  error: is.Flaw | undefined,
  within: Path = [],
): UserError {
  const [issue] = error?.issues ?? [];
  const path = (issue?.path ?? []).filter((key) => typeof key !== "symbol");
  return badField(source, lineOfField(source, position, path), [...within, ...path].join("."));
}

function lineOfField(source: Source, position: Position, path: Path): number {
  const text = source.text(position);
  let node = text.includes("\n") ? parseTree(text) : undefined;
  for (const key of path) {
    const inner = node && findNodeAtLocation(node, [key]);
    if (!inner) break;
    node = inner;
  }
  return position.line + text.slice(0, node?.offset ?? 0).split("\n").length - 1;
}
