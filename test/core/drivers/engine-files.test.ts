import { expect, test } from "bun:test";
import { call, engineSite } from "../../support/agents/engine";

test("no write leaves the worktree or enters a .git", async () => {
  using site = engineSite();
  const { repo } = site;
  repo.sh(`mkdir ../out; echo theirs > ../out/file; git init -q nested
    ln -s ../out folder; ln -s ../out/file link; ln -s ../out/new broken; ln -s ../out/newer broken-folder
    ln -s .git hidden; ln ../out/file hard`);
  const outside = ["../out/x", `${repo.base}/out/x`, "../project-2/x", "folder/x", "link", "broken", "broken-folder/x"];
  const inGit = [".git/x", ".GIT/x", "nested/.git/x", "new/.git", "hidden/x", "a/../.git/x"];
  const refused = [...outside, ...inGit, "", "nul\0"];
  const before = repo.state(repo.base);
  await site.send("Go", ...refused.map((path) => call("write", { path, content: "ours" })));
  expect(site.results().map(([status]) => status)).toEqual(refused.map(() => "failed"));
  const ofWork = (state: object) => Object.entries(state).filter(([path]) => !path.startsWith("home/"));
  expect(ofWork(repo.state(repo.base))).toEqual(ofWork(before));
  expect([repo.exists(".git/x"), repo.exists("nested/.git/x")]).toEqual([false, false]);

  await site.send("Hard link", call("write", { path: "hard", content: "ours" }));
  expect([repo.read("hard"), repo.read("../out/file")]).toEqual(["ours", "theirs\n"]);
});

test("an edit changes only its text, and refuses what is ambiguous or would damage the file", async () => {
  const files = { "run.sh": "\ufeffa\r\nb\r\n", twice: "x x", latin: Buffer.from("caf\xe9 x", "latin1") };
  using site = engineSite("anthropic", files);
  site.repo.sh("chmod 775 run.sh; ln -s run.sh alias");
  const edit = (path: string, old: string, all?: true) => call("edit", { path, old, new: "$&\nc", all });
  await site.send("Go", edit("alias", "a\nb"), edit("twice", "x"), edit("latin", "x"), edit("twice", "x", true));
  expect(site.results().map(([, text]) => text)).toEqual([
    "Wrote run.sh.",
    expect.stringContaining("occurs 2 times"),
    expect.stringContaining("not UTF-8"),
    "Wrote twice.",
  ]);
  expect(site.repo.state()).toMatchObject({ "run.sh": "file 775 \xef\xbb\xbf$&\r\nc\r\n", alias: "link run.sh" });
  expect(site.repo.read("twice")).toBe("$&\nc $&\nc");
});

test.each(["a repository", "a plain folder"])("read and search in %s show the project and no more", async (kind) => {
  const files = { ".gitignore": "dist\n", "src/a.ts": "one\nNeedle\nthree\n", "b.md": "needle", blob: "needle\0" };
  using site = engineSite("anthropic", files);
  site.repo.write({ "dist/out": "needle", ".env": "needle", "../private": "needle", "AGENTS.md": "Use tabs." });
  site.repo.sh(`ln -s ../private link; mkfifo pipe; ${kind === "a repository" ? "" : "rm -rf .git"}`);
  const table: [string, object, unknown][] = [
    ["search", { pattern: "needle", ignoreCase: true }, "b.md:1:needle\nsrc/a.ts:2:Needle"],
    ["search", { pattern: "e$", path: "src" }, "src/a.ts:1:one\nsrc/a.ts:2:Needle\nsrc/a.ts:3:three"],
    ["search", { glob: "*.ts" }, "src/a.ts"],
    ["search", { pattern: "(" }, expect.stringContaining("Invalid regular expression")],
    ["read", { path: "src/a.ts", offset: 2, limit: 1 }, "Needle\n[Lines 2 to 2 of 3. Go on at offset 3.]"],
    ["read", { path: "src" }, "a.ts"],
    ["read", { path: "link" }, "link is outside the worktree."],
    ["read", { path: ".env" }, expect.stringContaining("credentials")],
    ["read", { path: "blob" }, "blob is not text."],
    ["read", { path: "pipe" }, "pipe is not a regular file."],
  ];
  await site.send(
    "Go",
    table.flatMap(([name, input]) => call(name, input)),
  );
  expect(site.results().map(([, text]): unknown => text)).toEqual(table.map(([, , text]) => text));
  expect(site.model.requests[0]?.system).toContain("Use tabs.");
});
