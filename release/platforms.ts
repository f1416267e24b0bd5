/** The platforms that a release has a binary for. The launcher holds this file too, so it has to run on Node. */

/** A kind of machine, in the words of package.json's `os`, `cpu` and `libc`. */
export interface Machine {
  os: string;
  cpu: string;
  /** Only on Linux. */
  libc?: "glibc" | "musl";
}

export interface Platform extends Machine {
  name: string;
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

export const PLATFORM_NAMES: string = PLATFORMS.map(({ name }) => name).join(", ");

export function platformFor({ os, cpu, libc }: Machine): Platform | undefined {
  return PLATFORMS.find((platform) => platform.os === os && platform.cpu === cpu && platform.libc === libc);
}

/** What the running Node or Bun was built for. */
export function thisMachine(): Machine {
  const machine = { os: process.platform, cpu: process.arch };
  if (machine.os !== "linux") return machine;
  // Otherwise the report looks up the host name of every open socket.
  Object.assign(process.report, { excludeNetwork: true });
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  return { ...machine, libc: header.glibcVersionRuntime ? "glibc" : "musl" };
}

export function packageName(platform: Platform): string {
  return `mendcode-${platform.name}`;
}

/** The binary's name once it is installed. */
export function programName(os: string): string {
  return os === "win32" ? "mendcode.exe" : "mendcode";
}

/** The binary's name in a release's folder. */
export function releaseName(platform: Platform): string {
  return platform.os === "win32" ? `${packageName(platform)}.exe` : packageName(platform);
}
