import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { PHRASE } from "../../support/scenarios/protected";
import { commitAll, project, set } from "../../support/scenarios/shipping";

function branch() {
  const repo = project({ ".gitignore": ".env\n", "package.json": "{}" });
  const agent = new HookSession(repo);
  const turn = (prompt: string, script: string, reply: string, check?: string) => {
    agent.prompt(prompt);
    agent.shell(script);
    if (check) agent.startCall("Bash", { command: check })("Tests: 4 passed");
    agent.stop(reply);
  };
  turn("Something else", "echo other > other.js", "Did that.");
  repo.sh("git add -A; git commit -qm Other; git branch -f main");
  turn("Add a limit", set(3, "limit(10)"), "Added one.", "npm run lint");
  turn("How would you raise it? Ask @someone, fixes #1", "true", "Like so.");
  turn("yes", `${set(3, "limit(20)")}; echo t > a.test.js`, `It is 20 now <img src=x>, with ${PHRASE}.`);
  turn("Run the tests", "true", "They pass.", "npm test");
  repo.write({ "README.md": "by hand\n", ".env": `MAILER=${PHRASE}\n` });
  commitAll(repo, "Limit the query");
  turn("Not committed", set(20, "later"), "Later.");
  return repo;
}

test("the description tells what was asked and done, in which files, and what was checked", () => {
  using repo = branch();
  const body = `## What was asked and done

1. **Asked:** Add a limit

   **Done:** Added one.

   **Files:** \`a.js\`

2. **Asked:** How would you raise it? Ask \`@someone\`, \`fixes #1\`

   **Done:** It is 20 now \\<img src=x>, with ‹secret›.

   **Files:** \`a.js\`, \`a.test.js\`

## Other changes

No recorded turn changed \`README.md\`. 1 added line came from no recorded turn.

## Checks

- \`npm run lint\`: passed. It printed \`Tests: 4 passed\`. Files changed after this run
- \`npm test\`: passed. It printed \`Tests: 4 passed\`
`;
  expect(repo.json("pr")).toEqual({ title: "Limit the query", body: expect.stringContaining(body) });
  expect(repo.run("pr").stdout).toBe(repo.json("pr").body);
  expect(repo.json("pr", "--base", "main~1")).toMatchObject({ title: "Something else" });
  expect(repo.refusal("pr", "--base", "nothing").code).toBe("not_found");
});

test("a turn that a fork inherited, or that a merge brought, is there once", () => {
  using repo = project();
  const { session } = repo.turn("Shared", set(3, "shared"));
  const fork = repo.json("fork").session;
  repo.turn("In the fork", set(10, "fork"), "-s", fork);
  repo.json("switch", session);
  repo.json("merge", fork);
  repo.json("commit");
  expect(repo.git("log", "-1", "--format=%b")).toBe("- Shared\n- In the fork");
  expect(repo.json("pr").body.match(/Asked:.*/g)).toEqual(["Asked:** Shared", "Asked:** In the fork"]);
});

test("--create shows it, hands it to gh and links the session", () => {
  using repo = branch();
  const url = "https://github.example/o/r/pull/7";
  const view = JSON.stringify({ number: 7, url, title: "T", state: "OPEN" });
  repo.write({
    "../bin/gh": `#!/bin/sh\n[ "$2" = view ] && echo '${view}' && exit\necho "$@" > ../args; cat > ../body; echo ${url}\n`,
  });
  repo.sh("chmod +x ../bin/gh");
  repo.env.PATH = `${repo.base}/bin:${repo.env.PATH}`;
  const { stdout } = repo.run("pr", "--create", "--base", "main");
  expect(stdout).toBe(`${repo.read("../body")}Opened ${url}\n`);
  expect(repo.read("../args")).toBe("pr create --title Limit the query --body-file - --base main\n");
  expect(repo.json("session", "show").pullRequest.url).toBe(url);
});

test("with no commits yet it describes the session, and opens nothing", () => {
  using repo = project();
  repo.turn("Add a limit", set(3, "limit"));
  const { stdout, stderr } = repo.run("pr");
  expect([stdout, stderr]).toEqual([expect.stringContaining("Add a limit"), expect.stringContaining("no commits")]);
  expect(repo.refusal("pr", "--create").hint).toContain("mendcode commit");
});

test("uncommitted turns are not told of, an assent stands for the offer, and unpushed commits open nothing", () => {
  using repo = project();
  const agent = new HookSession(repo);
  for (const [prompt, line] of [
    ["Private idea", 3],
    ["yes", 20],
  ] as const) {
    agent.prompt(prompt);
    agent.shell(set(line, "new"));
    agent.stop("You're absolutely right! Would you like me to add tests?");
  }
  repo.git("update-ref", "refs/remotes/origin/topic", "HEAD");
  repo.json("commit", "2");
  expect(repo.json("pr").body.match(/\*\*\w+:.*/g)).toEqual(["**Asked:** Add tests", "**Files:** `a.js`"]);
  expect(repo.refusal("pr", "--create").hint).toContain("git push");
});
