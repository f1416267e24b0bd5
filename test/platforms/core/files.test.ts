import { expect, test } from "bun:test";
import fs from "node:fs";
import { join } from "node:path";
import { BINARY } from "../../support/sandbox";
import { IS_WINDOWS, Project, project } from "./project";

test("undo and redo cover folders, names outside ASCII, CRLF, renames and read-only files", async () => {
  const files = { "src/a.txt": "one\r\n", "café.txt": "é\n", "日本/語.txt": "ja\n", Readme: "r\n", locked: "old\n" };
  using repo = await project(files);
  repo.runTurn(
    "Change all",
    `fs.writeFileSync(at("src/a.txt"), "two\\r\\n");
     fs.rmSync(at("café.txt"));
     fs.rmSync(at("日本"), { recursive: true });
     fs.mkdirSync(at("new/deep"), { recursive: true });
     fs.writeFileSync(at("new/deep/ü.txt"), "ü");
     fs.renameSync(at("Readme"), at("between"));
     fs.renameSync(at("between"), at("README"));
     fs.writeFileSync(at("locked"), "new\\n");
     fs.chmodSync(at("locked"), 0o444);`,
  );
  const isWritable = () => Boolean(fs.statSync(`${repo.root}/locked`).mode & 0o200);
  const after = repo.texts();
  expect(Object.keys(after).sort()).toEqual(["README", "locked", "new/deep/ü.txt", "src/a.txt"]);

  repo.json("undo");
  expect([repo.texts(), repo.exists("new"), isWritable()]).toEqual([files, false, true]);
  repo.json("redo");
  expect([repo.texts(), isWritable()]).toEqual([after, false]);
  repo.json("undo");
  expect(repo.texts()).toEqual(files);
  expect(repo.json("doctor").problems).toEqual([]);
});

test("undo keeps a hand edit, and brings back a credential file", async () => {
  using repo = await project({ "a.txt": "one\n", "b.txt": "one\n", ".gitignore": ".env\n" });
  repo.write({ ".env": "KEY=1\n" });
  repo.runTurn("Edit", `fs.writeFileSync(at("a.txt"), "two\\n"); fs.rmSync(at(".env"));`);
  repo.write({ "a.txt": "mine\n", "b.txt": "mine\n" });
  expect(repo.refusal("undo").code).toBe("conflict");
  repo.write({ "a.txt": "two\n" });
  repo.json("undo");
  expect(repo.texts()).toMatchObject({ "a.txt": "one\n", "b.txt": "mine\n", ".env": "KEY=1\n" });
});

test("timeline, search, blame and review take paths as the system's users type them", async () => {
  using repo = await project({ "src/cart.ts": "one\n", "b.txt": "one\n" });
  repo.runTurn("Add a coupon field", `fs.appendFileSync(at("src/cart.ts"), "coupon\\n");`);
  repo.runTurn("Tidy", `fs.writeFileSync(at("b.txt"), "two\\n");`);
  const typed = join("src", "cart.ts");
  expect(repo.run("timeline").stdout).toMatch(/Add a coupon field.*Tidy|Tidy.*Add a coupon field/s);
  expect(repo.run("search", "oupon fi").stdout).toContain("Add a coupon field");
  expect(repo.run("search", "--file", typed).stdout).toContain("Add a coupon field");
  for (const path of [typed, join(repo.root, typed)]) expect(repo.run("blame", path).stdout).toContain("Add a coupon");
  expect(repo.exec([BINARY, "blame", "cart.ts"], { cwd: join(repo.root, "src") }).stdout).toContain("Add a coupon");
  if (IS_WINDOWS) expect(repo.run("diff", "1", "--", "SRC\\Cart.ts").stdout).toContain("+coupon");
  expect(repo.refusal("blame", join("..", "home")).message).toContain("outside the worktree");

  const { hunks } = repo.json("review", "--list");
  expect(hunks.map(({ path }) => path).sort()).toEqual(["b.txt", "src/cart.ts"]);
  repo.json("review", "--drop", hunks.find(({ path }) => path === "b.txt").id);
  expect(repo.texts()).toEqual({ "src/cart.ts": "one\ncoupon\n", "b.txt": "one\n" });
});

test("a session can be exported and imported, and `session delete` takes it out of the index", async () => {
  using repo = await project();
  using other = await project();
  repo.runTurn("Plant the marigolds", `fs.writeFileSync(at("a.txt"), "two\\n");`);
  const file = join(repo.base, "session.json");
  repo.json("export", "-o", file);
  other.json("import", file);
  const finds = (where: Project, word: string) => where.run("search", word).stdout.includes("Plant the");
  expect(finds(other, "marigolds")).toBe(true);

  other.json("session", "delete", other.json("sessions").sessions[0].id, "--yes");
  expect(finds(other, "marigolds")).toBe(false);
});

test("after `gc`, a turn can still be undone", async () => {
  using repo = await project();
  repo.turn("Edit", { "a.txt": "two\n" });
  repo.json("gc");
  repo.json("undo");
  expect(repo.read("a.txt")).toBe("one\n");
});

test("a fork in place is merged", async () => {
  using repo = await project();
  const { session } = repo.runTurn("First", `fs.writeFileSync(at("a.txt"), "two\\n");`);
  const fork = repo.json("fork").session;
  repo.runTurn("Other way", `fs.writeFileSync(at("b.txt"), "fork\\n");`);
  repo.json("switch", session);
  expect(repo.texts()).toEqual({ "a.txt": "two\n" });
  repo.json("merge", fork);
  expect(repo.texts()).toEqual({ "a.txt": "two\n", "b.txt": "fork\n" });
});

test("a folder that is no repository is recorded, and nothing is written into it", () => {
  using folder = new Project();
  folder.write({ "d/a.txt": "one\n" });
  expect(folder.run("status").stdout).not.toBe("");
  folder.runTurn("Edit", `fs.writeFileSync(at("d/a.txt"), "two\\n");`);
  folder.json("undo");
  expect([folder.texts(), folder.exists(".git")]).toEqual([{ "d/a.txt": "one\n" }, false]);
  const history = `${folder.home}/.local/share/mendcode`;
  expect(folder.exists(history)).toBe(true);
  folder.json("init", "--remove", "--delete-history", "--yes");
  expect(folder.exists(history)).toBe(false);
});

test("a snapshot has git's run bits and links, also where the disk has neither", async () => {
  using repo = await project({ "run.sh": "one\n", link: "run.sh", plain: "" }, { "run.sh": 0o100755, link: 0o120000 });
  // isomorphic-git has set `core.symlinks` to false, as git does on Windows.
  fs.chmodSync(`${repo.root}/run.sh`, 0o755);
  const before = repo.texts();
  const { session } = repo.runTurn("Edit", `fs.writeFileSync(at("run.sh"), "two\\n"); fs.rmSync(at("link"));`);
  repo.json("undo");
  expect([repo.texts(), fs.lstatSync(`${repo.root}/link`).isFile()]).toEqual([before, true]);
  repo.runTurn("Edit again", `fs.writeFileSync(at("plain"), "text");`);
  expect(await repo.recordedModes(session)).toEqual({ "run.sh": "100755", link: "120000", plain: "100644" });
});
