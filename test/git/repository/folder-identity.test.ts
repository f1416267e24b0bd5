import { expect, test } from "bun:test";
import { isNewerThanHistory, isSameFolder } from "../../../git/repository/folder-identity";

test.each([
  ["unchanged", "5", { path: "/p", inode: "1", born: "5" }, true],
  ["moved", "5", { path: "/q", inode: "1", born: "5" }, true],
  ["mounted again with new inodes", "5", { path: "/p", inode: "2", born: "5" }, true],
  ["made again with the same inode", "5", { path: "/p", inode: "1", born: "6" }, false],
  ["restored from a backup", "5", { path: "/p", inode: "2", born: "6" }, false],
  ["another one made in the same instant", "5", { path: "/q", inode: "2", born: "5" }, false],
  ["unchanged, without birth times", undefined, { path: "/p", inode: "1" }, true],
  ["at the same path, without birth times", undefined, { path: "/p", inode: "2" }, false],
  ["with the same inode elsewhere, without birth times", undefined, { path: "/q", inode: "1" }, false],
])("a folder that is %s", (_, born, seen, isSame) => {
  expect(isSameFolder({ path: "/p", inode: "1", born }, seen)).toBe(isSame);
});

test.each([
  ["before the last event", "1000", false],
  ["just after it, as when both are restored", "20000", false],
  ["long after it", "900000", true],
  ["at an unknown time", undefined, false],
])("a folder that was made %s", (_, born, isNewer) => {
  expect(isNewerThanHistory({ path: "/p", inode: "1", born }, 10_000)).toBe(isNewer);
});
