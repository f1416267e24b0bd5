import { expect, test } from "bun:test";
import { windowsPaths } from "../../../git/platform/windows-paths";

test.each([
  ["c:\\shop\\cart.ts", "C:/shop/cart.ts"],
  ["\\\\?\\C:\\shop", "C:/shop"],
  ["\\\\?\\UNC\\server\\share\\shop", "//server/share/shop"],
  ["\\\\server\\share", "//server/share"],
  ["src\\cart.ts", "src/cart.ts"],
])("%s is written as %s", (given, own) => {
  expect(windowsPaths.ownPath(given)).toBe(own);
});

test.each([
  ["C:\\SHOP\\src\\a", "src/a"],
  ["C:/shop/src/..\\..\\a", "../a"],
  ["D:\\shop\\a", "D:/shop/a"],
  ["\\\\?\\C:\\shop\\a", "a"],
])("from C:/shop, %s is at %s", (path, expected) => {
  expect(windowsPaths.relative("C:/shop", path)).toBe(expected);
});

test.each(["C:/", "//server/share/"])("the folder above %s is itself", (root) => {
  expect(windowsPaths.dirname(root)).toBe(root);
  expect(windowsPaths.dirname(`${root}shop`)).toBe(root);
});

test.each([
  ...["..\\a", "a\\b", "C:", "a:stream", "a?", "a*", 'a"', "a|b", "<a>", "a\tb", "\udcff"],
  ...["nul", "NUL.txt", "aux.c", "con .log", "COM1", "lpt9.a.b", "com¹", "CONOUT$"],
  ...["a.", "a ", ".env. ."],
])("Windows cannot have a file called %j", (name) => {
  expect(windowsPaths.whyUnusable(name)).toStartWith("Windows");
});

test.each([
  "a.txt",
  ".env",
  "null",
  "console.log",
  "auxiliary",
  "com10",
  "a.nul",
  " a",
  "a~1",
  "日本",
  "a;b",
  "[id].ts",
])("Windows can have a file called %j", (name) => {
  expect(windowsPaths.whyUnusable(name)).toBeUndefined();
});
