import { expect, test } from "bun:test";
import { say as claudeSays } from "../support/agents/model-server";
import { say } from "../support/agents/responses-server";
import { Claude } from "./claude";
import { addFile, Codex } from "./codex";

/** For each digest in a request, the letters of the jobs that it tells of below the session's title. */
function digests(request: string): string[] {
  return Array.from(request.matchAll(/<(mendcode-[a-z]+).*?<\/\1>/g), ([digest]) =>
    [...new Set(digest.slice(digest.indexOf("Turn ")).match(/(?<=Job )[A-Z]\b/g))].join(""),
  );
}

test("a session moves from Claude Code to Codex and back, and each is told just what it missed", async () => {
  await using claude = new Claude();
  await using codex = new Codex(claude.repo);
  const { repo } = claude;
  const refusal = { status: 400, message: "Not now" };
  await claude.ask("Job A", claude.write("a.txt", "a\n"), claudeSays("Claude wrote a."));
  await claude.ask("Job B", claude.write("b.txt", "b\n"));
  const { session } = repo.json("timeline");

  expect(codex.resume("--agent", "codex")).toMatchObject({ session, handover: { turns: 2, omitted: 0 } });
  expect((await codex.start("Job C", refusal).done).exitCode).toBe(1);
  expect(digests(codex.model.seen)).toEqual(["AB"]);
  await codex.ask("Job D", addFile("d.txt"), say("Codex wrote d."));
  expect(digests(codex.model.seen)).toEqual(["AB", "AB"]);
  expect(codex.model.seen).toMatch(/Job D.*Claude wrote a\./);
  await codex.ask("Job E");
  expect(digests(codex.model.seen)).toEqual(["AB", "AB"]);

  expect(claude.resume("--agent", "claude")).toMatchObject({ session, rebuilt: false, handover: { turns: 3 } });
  expect(await claude.start("Job F", refusal).exited).toBe(1);
  expect(digests(claude.sent())).toEqual(["CDE"]);
  await claude.ask("Job G", claude.write("g.txt", "g\n"));
  expect(digests(claude.sent())).toEqual(["CDE", "CDE"]);
  expect(claude.sent()).toMatch(/Job A.*Job B.*Codex wrote d\./);

  expect(codex.resume("--agent", "codex")).toMatchObject({ session, rebuilt: false, handover: { turns: 2 } });
  await codex.ask("Job H");
  expect(digests(codex.model.seen)).toEqual(["AB", "AB", "FG"]);

  const { turns } = repo.json("timeline");
  expect(turns.map(({ agent }: { agent: string }) => agent).join(" ")).toBe(
    "claude claude codex codex codex claude claude codex",
  );
  expect(repo.json("status")).toMatchObject({ session, faults: [] });
});
