import { dlopen, type FFIFunction, type Library } from "bun:ffi";

/** glibc, then musl. */
export const LINUX_LIBC = ["libc.so.6", `libc.musl-${process.arch === "arm64" ? "aarch64" : "x86_64"}.so.1`];

/** Binds C functions that Bun does not expose, from the first of `libraries` that has them all. */
export function bindLibc<Functions extends Record<string, FFIFunction>>(
  libraries: readonly string[],
  functions: Functions,
): Library<Functions>["symbols"] | undefined {
  for (const library of libraries) {
    try {
      return dlopen(library, functions).symbols;
    } catch {
      // Try the next library.
    }
  }
  return undefined;
}
