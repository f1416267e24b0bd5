import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { beginManualTurn } from "../../../core/hooks/manual";
import { openWorkspace } from "../../../core/record/lock";
import { sandboxOnDisk } from "../../support/sandbox";

test("a file made in the millisecond in which a turn began is older than the turn, and its only copy stays", async () => {
  using repo = sandboxOnDisk({ ".gitignore": "dist/\n", "a.txt": "a\n" });
  repo.write({ "dist/built": "the only copy\n", "dist/other": "other\n" });
  const now = () => Math.floor(statSync(`${repo.root}/dist/built`).birthtimeMs);
  Bun.sleepSync(30);
  const host = { cwd: repo.root, env: repo.env, now, uuid: () => crypto.randomUUID() };
  beginManualTurn(await openWorkspace(host), { prompt: "Move it", agent: "run" });
  repo.sh("mv dist/built a.txt");
  repo.json("turn", "end");
  expect(repo.json("undo").files.skipped).toEqual([{ path: "a.txt", reason: "moved" }]);
  expect(repo.read("a.txt")).toBe("the only copy\n");
});
