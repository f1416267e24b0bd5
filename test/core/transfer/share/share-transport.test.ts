import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { BINARY, type Sandbox } from "../../../support/sandbox";
import { prompts, sessionsOf, statuses, Team } from "../../../support/scenarios/team";
import { lacksHttpBackend } from "../../../support/system/tools";

/** All of `.git` that is the user's, with their refs. */
function usersGit(repo: Sandbox) {
  const files = Object.entries(repo.state(`${repo.root}/.git`));
  return files.filter(([path]) => !/^(?:objects|mendcode(?:-private|-local)?|refs\/mendcode)(?:\/|$)/.test(path));
}

function script(repo: Sandbox, path: string, body: string): string {
  repo.write({ [path]: `#!/bin/sh\n${body}\n` });
  chmodSync(path, 0o755);
  return path;
}

test.each([
  ["a shallow clone with a detached HEAD", ["--depth=1"]],
  ["a partial clone", ["--filter=blob:none"]],
])("%s pushes and fetches, and nothing of the user's git is written", (_, flags) => {
  using team = new Team();
  const { laptop } = team;
  team.git("config", "uploadpack.allowFilter", "true");
  laptop.sh("git commit -q --allow-empty -m Second; git push -q origin main");
  const repo = team.clone(...flags);
  repo.sh(`git checkout -q --detach; git tag -a mine -m mine
    git config --add remote.origin.fetch '+refs/*:refs/remotes/all/*'
    for key in push.followTags fetch.prune fetch.pruneTags remote.origin.mirror; do git config $key true; done`);
  script(repo, `${repo.root}/.git/hooks/pre-push`, "exit 1");
  const { session } = laptop.turn("Theirs", "echo theirs > theirs.txt");
  laptop.json("push");
  team.git("tag", "on-a-turn", `mendcode/sessions/${session}`);
  team.git("update-ref", "refs/mendcode/local/drafts/planted", "main");
  repo.turn("Mine", "echo mine > mine.txt");
  const before = usersGit(repo);

  expect([...statuses(repo, "fetch"), ...statuses(repo, "push")]).toEqual(["new", "new"]);
  expect(usersGit(repo)).toEqual(before);
  expect(repo.git("for-each-ref", "refs/mendcode")).not.toMatch(/planted|incoming/);
  expect(team.git("for-each-ref").match(/refs\/(?:tags|mendcode\/local)\/.*/g)).toEqual([
    "refs/mendcode/local/drafts/planted",
    "refs/tags/on-a-turn",
  ]);
  expect(repo.run("diff", "1", "-s", session).stdout).toContain("+theirs");
  expect(statuses(laptop, "fetch")).toEqual(["new", "up_to_date"]);
});

test("the variables that say how to reach a remote count, and those that name a repository do not", () => {
  using team = new Team();
  const { laptop } = team;
  const { session } = laptop.turn("One", "true");
  // Stands in for ssh by running its last argument here.
  const ssh = script(laptop, `${laptop.base}/ssh`, 'for last; do :; done; exec sh -c "$last"');
  const env = {
    ...{ GIT_SSH_COMMAND: ssh, GIT_SSH_VARIANT: "simple", GIT_DIR: "/nowhere", GIT_NAMESPACE: "other" },
    ...{ GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "remote.far.url", GIT_CONFIG_VALUE_0: `localhost:${team.remote}` },
  };
  laptop.ok([BINARY, "push", "far"], { env });
  team.desktop.ok([BINARY, "fetch", "far"], { env });
  expect(sessionsOf(team.desktop)).toEqual([session]);
});

test("a push that the remote refuses says why, and one that loses a race overwrites nothing", () => {
  using team = new Team();
  const { laptop, desktop } = team;
  const session = team.start();
  laptop.turn("Left", "true");
  desktop.turn("Right", "true");
  script(laptop, `${team.remote}/hooks/pre-receive`, "echo Closed today; exit 1");
  expect(laptop.refusal("push").message).toContain("Closed today");
  laptop.write({ [`${team.remote}/hooks/pre-receive`]: null });

  const rival = `env -i PATH="$PATH" HOME=${desktop.home} ${BINARY} -C ${desktop.root} push </dev/null >&2`;
  laptop.git(
    "config",
    "remote.origin.receivepack",
    script(laptop, `${laptop.base}/late`, `${rival}; exec git receive-pack "$1"`),
  );
  expect(laptop.refusal("push").code).toBe("busy");
  expect(team.git("log", "-1", "--format=%s", `mendcode/sessions/${session}`)).toBe("Right");
  expect(statuses(laptop, "push")).toEqual(["forked"]);
});

/** `git http-backend` on loopback, behind a password. */
function serve({ laptop }: Team, credentials: string) {
  return Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { headers, method } = request;
      if (headers.get("authorization") !== `Basic ${btoa(credentials)}`)
        return new Response("", { status: 401, headers: { "www-authenticate": 'Basic realm="git"' } });
      const { pathname, search } = new URL(request.url);
      const env = {
        ...laptop.env,
        ...{ GIT_PROJECT_ROOT: laptop.base, GIT_HTTP_EXPORT_ALL: "1", REMOTE_USER: "test", REQUEST_METHOD: method },
        ...{ PATH_INFO: pathname, QUERY_STRING: search.slice(1), CONTENT_TYPE: headers.get("content-type") ?? "" },
        HTTP_CONTENT_ENCODING: headers.get("content-encoding") ?? "",
        GIT_PROTOCOL: headers.get("git-protocol") ?? "",
      };
      const { stdout } = Bun.spawnSync(["git", "http-backend"], {
        env,
        stdin: Buffer.from(await request.arrayBuffer()),
      });
      const end = stdout.indexOf("\r\n\r\n");
      const type = /^Content-Type: (.*)/m.exec(stdout.toString("latin1", 0, end))?.[1] ?? "";
      return new Response(new Uint8Array(stdout.subarray(end + 4)), { headers: { "content-type": type } });
    },
  });
}

test.skipIf(lacksHttpBackend())(
  "over HTTP, a credential helper and GIT_ASKPASS both work, and a password is never printed",
  async () => {
    using team = new Team();
    const { laptop, desktop } = team;
    await using server = serve(team, "test:sesame");
    const url = `${server.url}remote.git`;
    const run = async (repo: Sandbox, args: string[], env = {}) => {
      const child = Bun.spawn([BINARY, ...args], { cwd: repo.root, env: { ...repo.env, ...env }, stderr: "pipe" });
      return `${await child.stdout.text()}${await child.stderr.text()}exit ${await child.exited}`;
    };
    for (const repo of [laptop, desktop]) repo.git("remote", "set-url", "origin", url);
    const { session } = laptop.turn("One", "echo first > one.txt");
    expect(await run(laptop, ["push"])).toMatch(/git ls-remote origin.*\nexit 1$/);

    laptop.git("config", "credential.helper", "!f() { echo username=test; echo password=sesame; }; f");
    expect(await run(laptop, ["push"])).toEndWith("Pushed 1 session.\nexit 0");
    const ask = script(desktop, `${desktop.base}/ask`, 'case "$1" in User*) echo test;; *) echo sesame;; esac');
    expect(await run(desktop, ["fetch"], { GIT_ASKPASS: ask })).toEndWith("exit 0");
    expect(prompts(desktop, session)).toEqual(["One"]);
    const printed = await run(desktop, ["push", url.replace("//", "//test:sesame@"), session]);
    expect(printed).toEndWith("exit 0");
    expect(printed).not.toContain("sesame");
  },
);
