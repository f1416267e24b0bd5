/** Only Windows keeps a file from being replaced while a program has it open. */
import { dlopen } from "bun:ffi";
import { expect, test } from "bun:test";
import { resolve } from "node:path";
import { BINARY } from "../../support/sandbox";
import { IS_WINDOWS, project, until } from "./project";

const GENERIC_READ = 0x80000000;
const OPEN_EXISTING = 3;
const SHARE = { nothing: 0, reading: 1 };

function hold(path: string, share: number): Disposable {
  const { symbols } = dlopen("kernel32.dll", {
    CreateFileW: { args: ["ptr", "u32", "u32", "ptr", "u32", "u32", "u64"], returns: "i64" },
    CloseHandle: { args: ["i64"], returns: "i32" },
  });
  const name = Buffer.from(`${resolve(path)}\0`, "utf16le");
  const handle = symbols.CreateFileW(name, GENERIC_READ, share, null, OPEN_EXISTING, 0, 0);
  expect(handle).not.toBe(-1n);
  return { [Symbol.dispose]: () => void symbols.CloseHandle(handle) };
}

const ONE = { "a.txt": "one\n", "b.txt": "one\n" };
const TWO = { "a.txt": "two\n", "b.txt": "two\n" };

async function edited() {
  const repo = await project(ONE);
  repo.turn("Edit", TWO);
  return repo;
}

test.skipIf(!IS_WINDOWS)("undo waits for a file that is held open for a moment", async () => {
  using repo = await edited();
  const held = hold(`${repo.root}/b.txt`, SHARE.reading);
  const undoing = repo.finish([BINARY, "undo"]);
  await until(() => repo.read("a.txt") === "one\n");
  await Bun.sleep(200);
  held[Symbol.dispose]();
  await undoing;
  expect(repo.texts()).toEqual(ONE);
});

test.skipIf(!IS_WINDOWS).each(Object.entries(SHARE))(
  "undo names a file that stays open and shares %s, changes nothing, and works afterwards",
  async (_, share) => {
    using repo = await edited();
    {
      using _held = hold(`${repo.root}/b.txt`, share);
      const { message, hint } = repo.refusal("undo");
      expect(message).toContain("b.txt");
      expect(hint).toContain("has it open");
    }
    expect(repo.texts()).toEqual(TWO);
    repo.json("undo");
    expect(repo.texts()).toEqual(ONE);
  },
);

test.skipIf(!IS_WINDOWS)("undo works from inside a folder that the turn has made, which stays empty", async () => {
  using repo = await project(ONE);
  repo.turn("Add", { "app/src/new.txt": "new\n", ...TWO });
  repo.ok([BINARY, "undo"], { cwd: `${repo.root}/app/src` });
  expect(repo.texts()).toEqual(ONE);
  repo.json("redo");
  expect(repo.read("app/src/new.txt")).toBe("new\n");
});
