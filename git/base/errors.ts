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
  // The `syscall` field cannot be the test, since Bun leaves it out when Bun itself refuses a path.
  const code = error instanceof Error && "code" in error ? String(error.code) : "";
  return /^E[A-Z\d]+$/.test(code) ? code : undefined;
}

export function isAbsent(error: unknown): boolean {
  const code = errno(error);
  return code === "ENOENT" || code === "ENOTDIR";
}

/** Whether the path is there, but cannot be opened. */
export function isDenied(error: unknown): boolean {
  return ["EACCES", "EPERM", "EBUSY", "ELOOP", "ENAMETOOLONG"].includes(errno(error) ?? "");
}

export function isDiskFull(error: unknown): boolean {
  return errno(error) === "ENOSPC" || errno(error) === "EDQUOT";
}
