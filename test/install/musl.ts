/** Runs a binary for musl on Debian, with Debian's own musl. */
import type { Sandbox } from "../support/sandbox";

/**
 * The binary needs a libstdc++.so.6 for musl, which Alpine has and Debian does not. This links one from the parts of
 * Debian's static library that the binary calls, and returns the environment in which the binary finds it.
 */
export function muslEnvironment(site: Sandbox, binary: string): Record<string, string> {
  const imports = site.ok(["nm", "--dynamic", "--undefined-only", "--format=just-symbols", binary]);
  const wanted = Array.from(imports.matchAll(/^(?:_Z|__cxa_|__once_)\w+/gm), ([name]) => `-Wl,--undefined=${name}`);
  const archive = site.ok(["g++", "-print-file-name=libstdc++.a"]).trim();
  const sources = [`${import.meta.dir}/musl-gaps.c`, archive];
  site.ok(["musl-gcc", "-shared", "-fPIC", "-o", `${site.home}/libstdc++.so.6`, ...wanted, ...sources]);
  return { LD_LIBRARY_PATH: site.home };
}
