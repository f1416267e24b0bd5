import { errno, GitError, type GitErrorCode, isDiskFull } from "../../git/base/errors";
import { quotePath } from "../../git/base/quote-path";

export type ErrorCode =
  | GitErrorCode
  | "ambiguous"
  | "cancelled"
  | "invalid_input"
  | "io"
  | "not_found"
  | "nothing_new"
  | "nothing_to_redo"
  | "nothing_to_undo";

/** The code is for programs, the message says what happened, and the hint what to do about it. */
export class UserError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly hint: string,
  ) {
    super(message);
  }
}

/** Undefined for a bug: anything but a `UserError`, a `GitError` or a failed system call, such as EACCES. */
export function asUserError(error: unknown): UserError | undefined {
  if (error instanceof UserError) return error;
  // Clearing up after a failure has failed too, as on a full disk. The first failure is the cause.
  if (error instanceof Error && "suppressed" in error) return asUserError(error.suppressed);
  if (error instanceof GitError) return new UserError(error.code, error.message, error.hint);
  if (!errno(error)) return undefined;
  return new UserError("io", messageOf(error), `${remedyFor(error)}, then run the command again.`);
}

function remedyFor(error: unknown): string {
  if (isDiskFull(error)) return "Free some disk space";
  const mayBeHeldOpen = error instanceof Error && "mayBeHeldOpen" in error;
  return mayBeHeldOpen
    ? "Close the program that has it open, or check its permissions"
    : "Check the path and its permissions";
}

/** For a `catch` block that handles expected failures only. A bug is rethrown. */
export function userErrorOrThrow(error: unknown): UserError {
  const known = asUserError(error);
  if (!known) throw error;
  return known;
}

/** Undefined if `work` fails in an expected way, such as on an unreadable file. A bug is rethrown. */
export function unlessUserError<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    userErrorOrThrow(error);
    return undefined;
  }
}

/** Undefined if `read` meets damaged history. Any other failure is rethrown. */
export function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (asUserError(error)?.code !== "damaged") throw error;
    return undefined;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function nameUpToFive(names: readonly string[]): string {
  return names.slice(0, 5).join(", ") + (names.length > 5 ? ` and ${names.length - 5} more` : "");
}

export function namePaths(paths: readonly string[]): string {
  return nameUpToFive(paths.map(quotePath));
}
