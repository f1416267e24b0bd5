/** One real release, made once: its files, and what npm installs from a registry that serves its packages. */
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { version } from "../../package.json";
import { signatureFault } from "../../release/macos-signature";
import { PLATFORMS, platformFor, programName, releaseName, thisMachine } from "../../release/platforms";
import { BINARY, Sandbox, sandbox } from "../support/sandbox";
import { lacks } from "../support/system/tools";
import { hookCommand, NO_PROGRAMS, prompt, QUIET, sessionTitles } from "./installed-hook";
import { muslEnvironment } from "./musl";

const ROOT = resolve(import.meta.dir, "../..");
const HOST = platformFor(thisMachine());
const HOST_PACKAGE = `mendcode-${HOST.name}`;
const NEWER = "99.0.0";

const site = new Sandbox();
const RELEASE = `${site.base}/release`;
let registry: Bun.Subprocess<"ignore", "pipe">;
let registryUrl: string;

const sha256 = (file: string) => Bun.CryptoHasher.hash("sha256", readFileSync(file), "hex");

/** The same packages under a later version. */
function packNewer(folder: string): void {
  for (const name of ["mendcode", HOST_PACKAGE]) {
    site.sh(`mkdir -p ${folder} ${name}; tar -xzf ${RELEASE}/npm/${name}-${version}.tgz -C ${name}`);
    const manifest = `${name}/package/package.json`;
    site.write({ [manifest]: site.read(manifest).replaceAll(`"${version}"`, `"${NEWER}"`) });
    site.sh(`tar -cf ${folder}/${name}-${NEWER}.tar -C ${name} package`);
  }
}

beforeAll(async () => {
  // As a workflow hands it over: under the platform's name, and no longer executable.
  const native = `${site.base}/native/${releaseName(HOST)}`;
  mkdirSync(`${site.base}/native`);
  copyFileSync(BINARY, native);
  chmodSync(native, 0o644);
  // With this machine's environment, which has its registry and Bun's cache of other platforms' runtimes.
  site.ok(["npm", "run", "release", "--", "--native", `${site.base}/native`, RELEASE], { cwd: ROOT, env: process.env });

  packNewer(`${site.base}/newer`);
  registry = Bun.spawn([process.execPath, `${import.meta.dir}/registry.ts`, `${RELEASE}/npm`, `${site.base}/newer`]);
  registryUrl = await firstOutput(registry);
});

afterAll(() => {
  registry?.kill();
  site[Symbol.dispose]();
});

async function firstOutput(child: { stdout: ReadableStream<Uint8Array> }): Promise<string> {
  const { value } = await child.stdout.getReader().read();
  return new TextDecoder().decode(value).trim();
}

function npm(repo: Sandbox, ...args: string[]): void {
  const quiet = ["--no-audit", "--no-fund", "--no-update-notifier"];
  repo.ok(["npm", ...args, ...quiet, `--registry=${registryUrl}`, `--cache=${site.base}/cache`], { cwd: repo.base });
}

/** Returns the command. */
function installGlobally(repo: Sandbox, wanted: string, ...flags: string[]): string {
  npm(repo, "install", "--global", `--prefix=${repo.base}/global`, `mendcode@${wanted}`, ...flags);
  return `${repo.base}/global/bin/mendcode`;
}

const mainFolder = (repo: Sandbox) => `${repo.base}/global/lib/node_modules/mendcode`;
const installedBinary = (repo: Sandbox) => `${mainFolder(repo)}/node_modules/${HOST_PACKAGE}/mendcode`;

describe("the release's folder", () => {
  test("holds every platform's binary, with its checksum", () => {
    const names = [
      "mendcode-linux-x64",
      "mendcode-linux-arm64",
      "mendcode-linux-x64-musl",
      "mendcode-linux-arm64-musl",
      "mendcode-darwin-x64",
      "mendcode-darwin-arm64",
      "mendcode-windows-x64.exe",
    ];
    expect(readdirSync(RELEASE).sort()).toEqual([...names, "SHA256SUMS", "npm"].sort());
    expect(site.read(`${RELEASE}/SHA256SUMS`)).toBe(
      names.map((name) => `${sha256(`${RELEASE}/${name}`)}  ${name}\n`).join(""),
    );
  });

  test("takes a natively built binary as it is, and makes it executable", () => {
    const file = `${RELEASE}/${releaseName(HOST)}`;
    expect(sha256(file)).toBe(sha256(BINARY));
    expect(site.ok([file, "--version"])).toBe(`mendcode ${version}\n`);
  });

  test.skipIf(HOST.name !== "linux-x64" || lacks("musl-gcc"))(
    "has a binary for musl that records, undoes, redoes and searches",
    () => {
      using repo = sandbox({ "a.txt": "a\n" });
      const binary = `${RELEASE}/mendcode-linux-x64-musl`;
      const env = muslEnvironment(repo, binary);
      const mendcode = (...args: string[]) => repo.ok([binary, ...args], { env });
      mendcode("run", "-m", "Plant the marigolds", "--", "sh", "-c", "echo b > a.txt");
      mendcode("undo");
      expect(repo.read("a.txt")).toBe("a\n");
      mendcode("redo");
      expect(repo.read("a.txt")).toBe("b\n");
      expect(mendcode("search", "marigold")).toContain("Plant the marigolds");
      mendcode("init", "--agent", "claude");
      expect(prompt(repo, "Water them", env)).toEqual(QUIET);
      expect(sessionTitles(repo)).toEqual(["Plant the marigolds", "Water them"]);
    },
  );
});

/** Where the signature starts. It ends the file. */
const signatureAt = (file: Buffer) => file.lastIndexOf(Buffer.from("fade0cc0", "hex"));

function flip(file: Buffer, at: number): Buffer {
  file[at] ^= 1;
  return file;
}

describe.each(["darwin-arm64", "darwin-x64"])("the signature of %s", (name) => {
  const binary = () => readFileSync(`${RELEASE}/mendcode-${name}`);

  test("holds", () => expect(signatureFault(binary())).toBeUndefined());

  test.each<[string, (file: Buffer) => Buffer, RegExp]>([
    ["a changed byte in the header", (file) => flip(file, 24), /^page 0 differs/],
    ["a changed byte in the middle", (file) => flip(file, file.length >> 1), /^page \d{4,} differs/],
    ["a changed last byte of the code", (file) => flip(file, signatureAt(file) - 1), /^page \d{4,} differs/],
    ["a changed hash", (file) => flip(file, signatureAt(file) + 10_000), /^page \d+ differs/],
    ["a damaged index", (file) => flip(file, signatureAt(file)), /malformed/],
    ["an added byte", (file) => Buffer.concat([file, Buffer.alloc(1)]), /does not end where/],
    ["a missing byte", (file) => file.subarray(0, -1), /does not end where/],
    ["only a header", (file) => file.subarray(0, 32), /malformed/],
    ["no load commands", (file) => file.fill(0, 16, 20), /not signed/],
  ])("fails with %s", (_, damage, fault) => expect(signatureFault(damage(binary()))).toMatch(fault));
});

describe("a folder of native binaries is refused, and nothing is written, when it holds", () => {
  const built = (name: string) => readFileSync(`${RELEASE}/mendcode-${name}`);
  test.each<[string, string, () => Buffer, RegExp]>([
    ["a broken signature", "darwin-arm64", () => flip(built("darwin-arm64"), 1e6), /macOS would refuse .* page \d+/],
    ["another libc's binary", "linux-x64-musl", () => built("linux-x64"), /is a binary for linux-x64\. Build/],
    ["another CPU's binary", "darwin-x64", () => built("darwin-arm64"), /is a binary for darwin-arm64\. Build/],
    ["an empty file", "linux-x64", () => Buffer.alloc(0), /is no binary for any of our platforms\. Build/],
    ["a misspelt name", "macos-x64", () => Buffer.alloc(0), /not named after a platform.* mendcode-darwin-x64/],
  ])("%s", (_, name, bytes, message) => {
    using folder = new Sandbox();
    folder.write({ [`mendcode-${name}`]: bytes() });
    const argv = [process.execPath, `${ROOT}/build.ts`, "--all", "--native", folder.root, `${folder.base}/out`];
    expect(folder.exec(argv)).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(message) });
    expect(folder.exists("../out")).toBe(false);
  });
});

describe("from a registry", () => {
  test.each(PLATFORMS.filter((platform) => platform !== HOST))("npm picks the one package for $name", (platform) => {
    using user = new Sandbox();
    const machine = [
      `--os=${platform.os}`,
      `--cpu=${platform.cpu}`,
      ...(platform.libc ? [`--libc=${platform.libc}`] : []),
    ];
    npm(user, "install", `--prefix=${user.root}`, `mendcode@${version}`, ...machine);
    const packages = readdirSync(`${user.root}/node_modules`).filter((name) => !name.startsWith("."));
    expect(packages.sort()).toEqual(["mendcode", `mendcode-${platform.name}`]);
    const binary = `${user.root}/node_modules/mendcode-${platform.name}/${programName(platform.os)}`;
    expect(sha256(binary)).toBe(sha256(`${RELEASE}/${releaseName(platform)}`));
    expect(statSync(binary).mode & 0o111).toBe(0o111);
  });

  test("the command and its hooks need no Node, outlast upgrades, and do no harm after an uninstall", () => {
    using repo = sandbox({ "a.txt": "a\n" });
    const command = installGlobally(repo, version);
    expect(readdirSync(`${mainFolder(repo)}/node_modules`)).toEqual([HOST_PACKAGE]);
    expect(repo.ok([command, "--version"], { env: NO_PROGRAMS })).toBe(`mendcode ${version}\n`);
    repo.ok([command, "init", "--agent", "claude"]);
    expect(hookCommand(repo)).toContain(`exec ${installedBinary(repo)} hook claude`);
    expect(prompt(repo, "Installed")).toEqual(QUIET);

    installGlobally(repo, NEWER);
    expect(repo.read(`${installedBinary(repo)}/../package.json`)).toContain(NEWER);
    expect(realpathSync(command)).toBe(installedBinary(repo));
    expect(prompt(repo, "Upgraded")).toEqual(QUIET);

    installGlobally(repo, version, "--ignore-scripts");
    expect(prompt(repo, "Without scripts")).toEqual(QUIET);

    npm(repo, "uninstall", "--global", `--prefix=${repo.base}/global`, "mendcode");
    expect(repo.sh("find ../global ! -type d")).toBe("");
    expect(prompt(repo, "Gone")).toEqual(QUIET);
    expect(sessionTitles(repo)).toEqual(["Installed", "Upgraded", "Without scripts"]);
  });

  test("hooks that a package built from a clone wrote keep working", () => {
    using repo = sandbox({ "a.txt": "a\n" });
    const earlier = `${mainFolder(repo)}/dist/mendcode`;
    repo.sh(`mkdir -p ${mainFolder(repo)}/dist; cp ${ROOT}/package.json ${mainFolder(repo)}; cp ${BINARY} ${earlier}`);
    repo.ok([earlier, "init", "--agent", "claude"]);
    installGlobally(repo, NEWER);
    expect(realpathSync(earlier)).toBe(installedBinary(repo));
    expect(prompt(repo, "Moved")).toEqual(QUIET);
    expect(sessionTitles(repo)).toEqual(["Moved"]);
  });

  test("without the platform's package, the library and the docs are there, and the command says what to do", () => {
    using user = new Sandbox();
    npm(user, "install", `--prefix=${user.root}`, `mendcode@${version}`, "--omit=optional");
    user.write({ "main.mjs": 'import { openRecording } from "mendcode"; console.log(typeof openRecording);' });
    expect(user.ok(["node", "main.mjs"])).toBe("function\n");
    const { exports } = JSON.parse(user.read("node_modules/mendcode/package.json"));
    expect(user.read(`node_modules/mendcode/${exports["."].types}`)).toContain("openRecording");
    expect(user.read("node_modules/mendcode/docs/guide.md")).toBe(user.read(`${ROOT}/docs/guide.md`));

    const command = [`${user.root}/node_modules/.bin/mendcode`, "--version"];
    const nextStep = "Install mendcode again on this machine, with --include=optional.";
    expect(user.exec(command)).toEqual({
      exitCode: 1,
      stdout: "",
      stderr: `error: The package ${HOST_PACKAGE}, which holds mendcode's binary, is not installed. ${nextStep}\n`,
    });

    user.write({ [`node_modules/${HOST_PACKAGE}/package.json`]: '{ "version": "0.0.1" }' });
    expect(user.exec(command).stderr).toContain(`${HOST_PACKAGE} is at 0.0.1. ${nextStep}`);

    user.write({ [`node_modules/${HOST_PACKAGE}/package.json`]: JSON.stringify({ version }) });
    expect(user.exec(command).stderr).toBe(`error: The binary is missing from ${HOST_PACKAGE}. ${nextStep}\n`);

    user.write({ [`node_modules/${HOST_PACKAGE}`]: null });
    npm(user, "install", `--prefix=${user.root}`, `mendcode@${version}`, "--include=optional");
    expect(user.ok(command)).toBe(`mendcode ${version}\n`);
  });
});

describe("with --ignore-scripts, the launcher", () => {
  const user = new Sandbox();
  let command: string;
  beforeAll(() => {
    command = installGlobally(user, version, "--ignore-scripts");
    expect(user.read(command)).toStartWith("#!/usr/bin/env node\n");
  });
  afterAll(() => user[Symbol.dispose]());

  /** Starts a turn that runs the script, and waits for the script's first line. */
  async function start(repo: Sandbox, script: string) {
    const child = Bun.spawn([command, "run", "--", "sh", "-c", script], {
      cwd: repo.root,
      env: repo.env,
      stderr: "ignore",
    });
    return { child, line: await firstOutput(child) };
  }

  test("writes hooks that name the binary, and need no Node", () => {
    using repo = sandbox({ "a.txt": "a\n" });
    repo.ok([command, "init", "--agent", "claude"]);
    expect(hookCommand(repo)).toContain(`exec ${installedBinary(user)} hook claude`);
    expect(prompt(repo, "Launched")).toEqual(QUIET);
    expect(sessionTitles(repo)).toEqual(["Launched"]);
  });

  test("passes on the arguments, the input, the output and the exit code", () => {
    using repo = sandbox({ "a.txt": "a\n" });
    const script = 'cat; echo "$0"; echo complaint >&2; exit 7';
    const result = repo.exec([command, "run", "--", "sh", "-c", script, "a 'b' $c *"], { stdin: "typed\n" });
    expect(result).toEqual({
      exitCode: 7,
      stdout: "typed\na 'b' $c *\n",
      stderr: expect.stringContaining("complaint\n"),
    });
  });

  test.each(["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR2"] as const)("passes on %s", async (signal) => {
    using repo = sandbox({ "a.txt": "a\n" });
    const { child } = await start(
      repo,
      `trap 'exit 42' ${signal.slice(3)}; echo ready; for n in $(seq 300); do sleep 0.1; done`,
    );
    child.kill(signal);
    expect(await child.exited).toBe(42);
  });

  test("ends by the signal that ended the binary", async () => {
    using repo = sandbox({ "a.txt": "a\n" });
    const { child } = await start(repo, "kill -KILL $PPID");
    await child.exited;
    expect(child.signalCode).toBe("SIGKILL");
  });
});
