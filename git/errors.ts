export type GitErrorCode = "busy" | "conflict" | "damaged" | "git_failed" | "too_large" | "unsupported";

/** A failure of storage that the user can act on. */
export class GitError extends Error {
  constructor(
    readonly code: GitErrorCode,
    message: string,
    readonly hint: string,
  ) {
    super(message);
  }
}

export function damaged(message: string): GitError {
  return new GitError("damaged", message, "Run `mendcode doctor` to see what is affected.");
}

/** The `ENOENT`-style code of a failed system call. */
export function errno(error: unknown): string | undefined {
  return error instanceof Error && "syscall" in error && "code" in error ? String(error.code) : undefined;
}

export function isAbsent(error: unknown): boolean {
  const code = errno(error);
  return code === "ENOENT" || code === "ENOTDIR";
}
