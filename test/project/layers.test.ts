import { expect, test } from "bun:test";
import { faultsOf } from "../../.ci/layers";

test.each([
  ["its own layer", "core/store/a.ts", 'import { b } from "./b";'],
  ["a lower layer", "core/store/a.ts", 'import { b } from "../model/b";'],
  ["a lower package", "cli/commands/a.ts", 'import { b } from "../../git/base/b";'],
  ["what the adapters share", "core/agents/pi/a.ts", 'import { b } from "../shared/b";'],
  ["a template", "core/agents/pi/a.ts", 'import b from "../../../templates/b.txt" with { type: "text" };'],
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
])("%s is a fault", (_, file, source, fault) => {
  expect(faultsOf(file, source)).toEqual([expect.stringContaining(fault)]);
});
