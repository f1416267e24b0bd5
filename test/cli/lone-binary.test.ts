import { expect, test } from "bun:test";
import { copyFileSync } from "node:fs";
import { BINARY, sandbox } from "../support/sandbox";

test("a copy of the binary works with nothing on PATH: no Bun, no Node and no git", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const copy = `${repo.base}/copy`;
  copyFileSync(BINARY, copy);
  const run = (...args: string[]) => repo.ok([copy, ...args], { env: { PATH: "/nowhere" } });
  run("run", "-m", "Say **more**", "--", "/bin/sh", "-c", "echo more >> a.txt");
  expect(run("search", "more")).toContain("Say");
  expect(run("blame", "a.txt:2")).toContain("Say");
  expect(run("export", "--format", "html")).toContain("<!doctype html>");
  expect(run("completions", "bash")).toContain("complete");
  run("undo");
  expect(repo.read("a.txt")).toBe("a\n");
});
