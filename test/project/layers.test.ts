import { expect, test } from "bun:test";
import { faultsOf } from "../../.ci/layers";

test.each([
  ["its own layer", "core/store/a.ts", 'import { b } from "./b";'],
  ["a lower layer", "core/store/a.ts", 'import { b } from "../model/b";'],
  ["a lower package", "cli/commands/a.ts", 'import { b } from "../../git/base/b";'],
  ["what the adapters share", "core/agents/pi/a.ts", 'import { b } from "../shared/b";'],
  ["a template", "core/agents/pi/a.ts", 'import b from "../../../templates/b.txt" with { type: "text" };'],
  ["the platform", "core/base/a.ts", 'import { platform } from "../../git/platform/current";'],
  ["bun:ffi inside the platform", "git/platform/a.ts", 'import { ptr } from "bun:ffi"; process.platform;'],
  ["a file whose name starts like /proc", "core/base/a.ts", 'import { b } from "./processes";'],
])("a file may import from %s", (_, file, source) => {
  expect(faultsOf(file, source)).toEqual([]);
});

test.each([
  ["an upward import", "core/store/a.ts", 'import { b } from "../record/b";', "not in a layer below core/store"],
  ["a type", "core/store/a.ts", 'import type {\n  B,\n} from "../record/b";', "imports core/record/b.ts"],
  ["a lazy import", "git/base/a.ts", 'await import("../objects/b");', "imports git/objects/b.ts"],
  ["an import for its effect", "git/base/a.ts", 'import "../../core/base/b";', "imports core/base/b.ts"],
  ["a sibling", "core/agents/pi/a.ts", 'import { b } from "../codex/b";', "imports core/agents/codex/b.ts"],
  ["an adapter's import of the registry", "core/agents/pi/a.ts", 'import { b } from "../registry";', "registry.ts"],
  ["an import from the tests", "cli/main.ts", 'import { b } from "../test/b";', "imports test/b.ts"],
  ["a file in no layer", "core/agents/loose.ts", "", "is in no layer"],
  ["a barrel file", "core/store/index.ts", 'export { b } from "./b";', "exports another file's names"],
  ["a barrel of everything", "core/store/index.ts", 'export * from "./b";', "exports another file's names"],
  ["a test of the system", "core/base/a.ts", 'process.platform === "linux"', "uses process.platform"],
  ["a test of the processor", "git/base/a.ts", 'process.arch === "x64"', "uses process.arch"],
  ["the umask", "git/restore/a.ts", "process.umask(0)", "uses process.umask"],
  ["the user's id", "git/restore/a.ts", "process.getuid?.()", "uses getuid"],
  ["FFI", "git/base/a.ts", 'import { ptr } from "bun:ffi";', "uses bun:ffi"],
  ["a plain fsync", "git/base/a.ts", "fsyncSync(fd)", "uses fsyncSync"],
  ["a plain rename", "git/base/a.ts", "renameSync(a, b)", "uses renameSync"],
  ["paths with the system's separator", "git/base/a.ts", 'import { join } from "node:path";', "node:path"],
  ["a read of /proc", "core/base/a.ts", "readFileSync(`/proc/1/stat`)", "uses /proc"],
  ["the shell's path", "cli/terminal/a.ts", 'Bun.spawn(["/bin/sh"])', "uses /bin/sh"],
  ["a run of ps", "core/base/a.ts", 'Bun.spawn(["ps", "-ax"])', "uses ps"],
  ["a run of /bin/ps", "core/base/a.ts", 'Bun.spawn(["/bin/ps"])', "uses /bin/ps"],
  ["one system's file", "git/base/a.ts", 'import { linux } from "../platform/linux";', "uses git/platform/linux.ts"],
])("%s is a fault", (_, file, source, fault) => {
  expect(faultsOf(file, source)).toEqual([expect.stringContaining(fault)]);
});
