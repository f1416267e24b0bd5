/** The platforms that a release has a binary for. */

export interface Platform {
  /** As in `mendcode-linux-x64-musl`, which names both the binary's file and its npm package. */
  name: string;
  /** `os`, `cpu` and `libc` are in npm's words. */
  os: "linux" | "darwin" | "win32";
  cpu: "x64" | "arm64";
  libc?: "glibc" | "musl";
}

export const PLATFORMS: readonly Platform[] = [
  { name: "linux-x64", os: "linux", cpu: "x64", libc: "glibc" },
  { name: "linux-arm64", os: "linux", cpu: "arm64", libc: "glibc" },
  { name: "linux-x64-musl", os: "linux", cpu: "x64", libc: "musl" },
  { name: "linux-arm64-musl", os: "linux", cpu: "arm64", libc: "musl" },
  { name: "darwin-x64", os: "darwin", cpu: "x64" },
  { name: "darwin-arm64", os: "darwin", cpu: "arm64" },
  { name: "windows-x64", os: "win32", cpu: "x64" },
];

export function platformNamed(name: string): Platform {
  const platform = PLATFORMS.find((platform) => platform.name === name);
  if (platform) return platform;
  throw new Error(`There is no platform "${name}". Name one of ${PLATFORMS.map(({ name }) => name).join(", ")}.`);
}

/** Whether the Bun that runs this is the platform's own. */
export function isHost({ os, cpu, libc }: Platform): boolean {
  if (os !== process.platform || cpu !== process.arch) return false;
  if (libc === undefined) return true;
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  return libc === (header.glibcVersionRuntime ? "glibc" : "musl");
}

export function programSuffix(os: string): string {
  return os === "win32" ? ".exe" : "";
}
