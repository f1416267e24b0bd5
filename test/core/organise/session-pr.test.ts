import { expect, test } from "bun:test";
import { BINARY, sandbox } from "../../support/sandbox";
import { PULL_URL, ScriptedGh } from "../../support/scenarios/organise";

const FIELDS = "--json number,state,title,url";

test("gh is asked on link and refresh alone, in the session's worktree", () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const gh = new ScriptedGh(repo);
  repo.turn("Work", "true");
  const { session, directory } = repo.json("fork", "--worktree");
  const pr = (...args: string[]) => repo.json("session", "pr", ...args, "-s", session).pullRequest;
  expect(pr("link")).toEqual({
    number: 42,
    state: "open",
    title: "Limit the rate",
    url: PULL_URL,
    checkedAt: expect.any(Number),
  });
  pr("link", "#42");
  pr("link", `${PULL_URL}/files?w=1`);
  gh.answer("MERGED");
  expect(repo.run("sessions").stdout).toContain(`PR #42 open ${PULL_URL}`);
  expect(repo.run("session", "show", session).stdout).toContain(`#42 Limit the rate (open) ${PULL_URL}`);
  expect([pr().state, pr("refresh").state, pr("unlink")]).toEqual(["open", "merged", null]);
  expect(repo.refusal("session", "pr", "refresh", "-s", session).code).toBe("not_found");
  for (const text of ["main", "0", "https://github.com/example/app/issues/42"])
    expect(repo.refusal("session", "pr", "link", text).code).toBe("invalid_input");
  expect(gh.calls()).toEqual([
    `${directory} pr view ${FIELDS}`,
    `${directory} pr view 42 ${FIELDS}`,
    `${directory} pr view ${PULL_URL} ${FIELDS}`,
    `${repo.root} pr view ${PULL_URL} ${FIELDS}`,
  ]);
});

test("when gh fails or is missing, the link stays and the error says what to do", () => {
  using repo = sandbox();
  const gh = new ScriptedGh(repo);
  repo.turn("Work", "true");
  const linked = repo.json("session", "pr", "link");
  const failures: [string, string, string][] = [
    [`echo 'no pull requests found for branch "main"' >&2; exit 1`, "not_found", "number or URL"],
    ["echo 'not logged in' >&2; exit 4", "io", "gh auth login"],
    ["echo '<html>'", "io", "upgrade gh"],
  ];
  for (const [script, code, hint] of failures) {
    gh.script(script);
    expect(repo.refusal("session", "pr", "link")).toMatchObject({ code, hint: expect.stringContaining(hint) });
  }
  const withoutGh = repo.exec([BINARY, "session", "pr", "refresh"], { env: { PATH: "../bin" } });
  expect(withoutGh).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("not on PATH") });
  expect(repo.json("session", "pr")).toEqual(linked);
});
