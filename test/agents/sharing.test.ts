import { expect, test } from "bun:test";
import { say } from "../support/agents/model-server";
import { Claude, shell } from "./claude";

test("a teammate fetches a session, forks it at a turn into a worktree and goes on with it in Claude Code", async () => {
  await using author = new Claude();
  await using teammate = new Claude();
  const remote = `${author.repo.base}/remote.git`;
  author.repo.git("init", "--quiet", "--bare", remote);
  await author.ask("Plant apples", [...author.write("a.txt", "a\n"), ...shell("echo ripe-$((6*7))")], say("Sown."));
  await author.ask("Plant beans", shell("echo b > beans.txt"));
  author.repo.json("push", remote);

  const { repo } = teammate;
  const [{ id }] = repo.json("fetch", remote).sessions;
  expect(repo.json("timeline", id).turns).toMatchObject([{ preview: "Plant apples" }, { preview: "Plant beans" }]);
  const { session, directory } = repo.json("fork", "1", "-s", id, "--worktree");
  expect(teammate.resume(session)).toMatchObject({ rebuilt: true, directory });
  await teammate.ask("Plant corn", teammate.write("c.txt", "c\n"));
  expect(teammate.sent()).toMatch(/Plant apples.*ripe-42.*Sown\..*Plant corn/);
  expect(teammate.sent()).not.toContain("beans");
  expect(["a.txt", "beans.txt", "c.txt"].map((path) => repo.exists(`${directory}/${path}`))).toEqual([
    true,
    false,
    true,
  ]);

  repo.json("push", remote, session);
  author.repo.json("fetch", remote);
  author.repo.json("merge", session);
  expect(["beans.txt", "c.txt"].map((path) => author.repo.read(path))).toEqual(["b\n", "c\n"]);
});
