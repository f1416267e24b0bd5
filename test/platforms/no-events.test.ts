import { expect, test } from "bun:test";
import { sandbox } from "../support/sandbox";
import { watcherOf } from "../support/scenarios/watcher";
import { mountDisk } from "./disks";

const disk = mountDisk("folding");

test.skipIf(!disk)("a file system that may change without an event gets no watcher, and every file is checked", () => {
  using repo = sandbox({ "a/b/c": "1\n", ".mendcode.yaml": "snapshot: { watch: on }\n" }, disk);
  for (const text of ["2", "3", "4"]) {
    repo.turn("Edit", `echo ${text} >> a/b/c`);
    expect(repo.json("diff").changes).toMatchObject([{ path: "a/b/c" }]);
  }
  expect(repo.json("status").watcher).toEqual({ watching: false, reason: expect.stringContaining("without an event") });
  expect(watcherOf(repo)).toBeUndefined();
});
