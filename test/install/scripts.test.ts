import { expect, test } from "bun:test";
import { resolve } from "node:path";
import { scripts, version } from "../../package.json";
import { findBinary } from "../../release/launcher/find-binary";
import { Sandbox, sandbox } from "../support/sandbox";

const ROOT = resolve(import.meta.dir, "../..");

test.each(Object.entries(scripts))("the script %s means the same to cmd.exe as to sh", (_, script) => {
  for (const command of script.split(" && ")) expect(command).toMatch(/^(?:node|bun|biome|tsc)(?: [\w./=-]+)+$/);
});

test("npm start runs a command in the folder where it was called, and gives its exit code", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const start = ["npm", "start", "--silent", `--prefix=${ROOT}`, "--"];
  expect(repo.ok([...start, "--version"])).toBe(`mendcode ${version}\n`);
  expect(repo.exec([...start, "run", "--", "sh", "-c", "echo b > a.txt; exit 7"]).exitCode).toBe(7);
  expect(repo.read("a.txt")).toBe("b\n");
});

test("the tests' runner fails when a test does", () => {
  using site = new Sandbox();
  site.write({ "one.test.ts": 'import { expect, test } from "bun:test"; test("sum", () => expect(1 + 1).toBe(3));' });
  const result = site.exec([process.execPath, `${ROOT}/.ci/test.ts`, `${site.root}/one.test.ts`]);
  expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("1 fail") });
});

test.each([
  [["--platform", "amiga"], /There is no platform "amiga". Name one of linux-x64, /],
  [["--platform"], /--platform.*\nUsage:/],
  [["--quik"], /--quik.*\nUsage:/],
  [["--all", "--platform", "linux-x64"], /not both.\nUsage:/],
  [["--native", "folder"], /need --all.\nUsage:/],
  [["--all", "--native", "absent"], /There are no binaries in .*absent. The folder for --native holds/],
])("build.ts %j is refused", (args, message) => {
  using site = new Sandbox();
  const result = site.exec([process.execPath, `${ROOT}/build.ts`, ...args]);
  expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(message) });
});

test("the launcher tells a machine that has no binary which ones do", () => {
  expect(() => findBinary({ os: "freebsd", cpu: "x64" })).toThrow(
    /no binary for freebsd on x64. Use one of linux-x64, /,
  );
});
