/** What `purge` and `gc --older-than` share: they delete objects from a repository that is the user's. */
import { describe, expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, Sandbox, sandbox } from "../../support/sandbox";
import { expectSound, isStored, SECRET } from "../../support/scenarios/purge";
import { lacksGit } from "../../support/system/git-version";
import { FAULTS, lacksStrace, spawn, strace, wasInjected, writeSteps } from "../../support/system/strace";
import { PATH_WITH_TOOLS } from "../../support/system/tools";

const PURGE = ["purge", "--text", SECRET, "--yes"];
const EXPIRE = ["gc", "--older-than", "0s", "--yes"];

function recorded(repo = sandbox({ "app.txt": "one\n" })): Sandbox {
  repo.turn("Leak", { "app.txt": SECRET });
  return repo;
}

describe.each([
  ["purge", PURGE],
  ["gc", EXPIRE],
])("%s", (_, command) => {
  const LINKED = "git worktree add -q --detach ../w; cp app.txt ../w; cd ../w";
  const HIDDEN = "git commit -qam Hidden; git rev-parse HEAD; git rm -q app.txt; git commit -qm Top";
  const FORGET = "git reflog expire --expire=all --all";
  test.each([
    ["a dropped stash", "git stash -q; git rev-parse stash; git stash drop -q"],
    ["a linked worktree's index", `${LINKED}; git add app.txt; git rev-parse :app.txt`],
    ["a linked worktree's detached HEAD", `${LINKED}; git commit -qam Mine; git rev-parse HEAD; ${FORGET}`],
    ["a linked worktree's reflog", `${LINKED}; git commit -qam Mine; git rev-parse HEAD; git reset -q --hard HEAD~`],
    ["a commit that a graft hides", `${HIDDEN}; git rev-parse HEAD > .git/info/grafts; ${FORGET}`],
    ["a commit that a replace ref hides", `${HIDDEN}; git replace --graft HEAD; ${FORGET}`],
  ])("keeps %s", (_, script) => {
    using repo = recorded();
    const id = repo.sh(script).trim();
    repo.json(...command);
    expect(repo.git("show", id)).toContain(SECRET);
  });

  test("waits for a commit whose message is being written", () => {
    using repo = recorded();
    const editor = `${repo.base}/editor`;
    const quoted = command.map((word) => `'${word}'`).join(" ");
    repo.write({ [editor]: `${BINARY} --json ${quoted} > ../answer; echo Mine > "$1"` });
    repo.git("-c", `core.editor=sh ${editor}`, "commit", "-qa");
    expect(repo.git("show", "HEAD:app.txt")).toBe(SECRET);
    expect(JSON.parse(repo.read("../answer")).error.code).toBe("busy");
  });

  test("waits for a git gc that is running", () => {
    using repo = recorded();
    repo.write({ ".git/gc.pid": `${process.pid} host` });
    expect(repo.refusal(...command).code).toBe("busy");
  });

  test("deletes nothing while a journal is lost, and other sessions go on", () => {
    using repo = recorded();
    const lost = repo.json("status").session;
    repo.json("purge", "--text", SECRET, "--dry-run");
    repo.write({ [`.git/refs/mendcode/journal/${lost}`]: "" });
    repo.turn("Other", { "b.txt": "b\n" }, "--new");
    repo.json("undo");
    expect(repo.refusal(...command).hint).toContain("doctor --fix");
    repo.json("doctor", "--fix");
    expect(repo.git("show", `mendcode/sessions/${lost}:worktree/app.txt`)).toBe(SECRET);
    repo.json(...command);
    expect(isStored(repo, SECRET)).toBe(false);
  });

  const CLONE =
    "git init -q ../o; (cd ../o; git config uploadpack.allowFilter true; " +
    "for n in 1 2; do echo $n > app.txt; git add .; git commit -qm $n; done); git clone -q";
  test.skipIf(lacksGit("2.45")).each([
    ["reftable and SHA-256", "git init -q --ref-format=reftable --object-format=sha256", "git gc -q"],
    ["shallow", `${CLONE} --depth 1 file://$PWD/../o .`, "git gc -q"],
    ["partial", `${CLONE} --filter=blob:none file://$PWD/../o .`, `${BINARY} gc`],
    ["shared-object", `${CLONE} --shared ../o .`, `${BINARY} gc`],
    [
      "bitmapped and cruft-packed",
      `${CLONE} ../o .`,
      `echo '${SECRET}!' | git hash-object -w --stdin; git repack -qdb --cruft`,
    ],
  ])("works in a %s repository", (_, create, pack) => {
    using repo = new Sandbox();
    repo.env.PATH = PATH_WITH_TOOLS;
    repo.sh(create);
    recorded(repo).sh(pack);
    repo.json(...command);
    // Only purge takes what no commit of ours ever held.
    expect(isStored(repo, SECRET)).toBe(command === EXPIRE && pack.includes("cruft"));
    repo.turn("Go on", { "app.txt": "two\n" });
    repo.json("undo");
    expect(repo.read("app.txt")).toBe(SECRET);
    expectSound(repo);
  });

  test("works in a folder that is no repository", () => {
    using repo = recorded(new Sandbox());
    repo.json("gc");
    repo.env.GIT_DIR = repo.sh('dirname "$(find "$HOME" -name objects)"').trim();
    expect(isStored(repo, SECRET)).toBe(true);
    repo.json(...command);
    expect(isStored(repo, SECRET)).toBe(false);
    expect(repo.json("doctor").ok).toBe(true);
  });
});

test.each([
  ["a kept pack", "git gc -q; touch $(ls .git/objects/pack/*.pack | sed s/pack$/keep/)", "told to keep"],
  [
    "extensions.preciousObjects",
    "git config core.repositoryFormatVersion 1; git config extensions.preciousObjects 1",
    "told to keep",
  ],
  [
    "a branch on a turn",
    "git branch mine $(git for-each-ref --format='%(refname)' refs/mendcode/sessions)",
    "own branches",
  ],
])("purge says so when %s holds on to the text", (_, script, note) => {
  using repo = sandbox({ "app.txt": "one\n" });
  repo.turn(SECRET, { "app.txt": "two\n" });
  repo.sh(script);
  expect(repo.json(...PURGE).notes.join()).toContain(note);
  expect(isStored(repo, SECRET)).toBe(true);
  expectSound(repo);
});

test.skipIf(lacksStrace).each([
  ["purge", ["purge", "key.txt", "--yes"]],
  ["gc", EXPIRE],
])("a %s that is killed as it moves refs or deletes is completed by the next", (_, command) => {
  using repo = sandbox({ "app.txt": "one\n" });
  const agent = new HookSession(repo);
  agent.prompt("Leak");
  agent.shell(`echo ${SECRET} > key.txt`);
  repo.json("gc");
  agent.stop();
  // A rename is tried twice where its folder is missing, which would make the count of calls depend on objects' ids.
  repo.sh("for n in $(seq 0 255); do printf '.git/objects/%02x ' $n; done | xargs mkdir -p; cp -a .git ../saved");
  repo.ok([...strace(repo), BINARY, ...command]);
  const steps = writeSteps(repo).filter(({ call, path }) => /^(rename|unlink)/.test(call) && !path.includes("tmp_obj"));
  const onePerKind = new Map(steps.map((step) => [step.path.replace(/[0-9a-f]{2,}/g, ""), step]));
  expect(onePerKind.size).toBeGreaterThan(4);
  for (const step of onePerKind.values()) {
    repo.sh("rm -rf .git; cp -a ../saved .git");
    repo.exec([...strace(repo, FAULTS["a kill"](step)), BINARY, ...command]);
    expect(wasInjected(repo, step)).toBe(true);
    repo.sh("find .git/refs -name '*.lock' -exec touch -t 200001010000 {} +");
    repo.json(...command);
    expect([step.path, isStored(repo, SECRET), repo.fsck()]).toEqual([step.path, false, ""]);
    const files = repo.sh("ls .git/objects/pack").split("\n");
    expect(files.filter((name) => !files.includes(name.replace(/pack$/, "idx")))).toEqual([]);
  }
});

test("content that the user stages while purge is rewriting packs is kept", () => {
  using repo = recorded();
  repo.json("gc");
  const git = Bun.which("git");
  const wrapper = `#!/bin/sh\ncase "$*" in *pack-objects*) ${git} add app.txt </dev/null;; esac\nexec ${git} "$@"\n`;
  repo.write({ "../bin/git": wrapper });
  repo.sh("chmod +x ../bin/git");
  repo.ok([BINARY, ...PURGE], { env: { PATH: `${repo.base}/bin:${process.env.PATH}` } });
  expect(repo.git("show", ":app.txt")).toBe(SECRET);
  expectSound(repo);
});

test("turns, commits, packing and git gc at the same time lose nothing", async () => {
  using repo = sandbox({ "app.txt": "0\n" });
  const repeat = (script: string) => spawn(repo, ["sh", "-ec", `for n in $(seq 12); do ${script}; done`]);
  // `git gc` removes empty object folders, even one that `git commit` has just made for its next object. That commit
  // fails with this message, with no mendcode involved, and is tried again. Any other failure counts.
  const commit = `until git commit -q --allow-empty -m Mine 2>../complaint; do
    cat ../complaint >&2; grep -q 'unable to create temporary file: No such file' ../complaint
    [ $((lost += 1)) -le 12 ]; done`;
  const [turns, commits] = await Promise.all([
    repeat(`${BINARY} run -m Turn -- sh -c "echo $n > app.txt"`),
    repeat(commit),
    // Either may give up when the other has moved an object from under it.
    repeat(`${BINARY} gc || true`),
    repeat("git gc -q || true"),
  ]);
  expect([turns, commits]).toMatchObject([{ exitCode: 0 }, { exitCode: 0 }]);
  expect([repo.json("timeline").turns.length, repo.git("rev-list", "--count", "HEAD")]).toEqual([12, "13"]);
  expectSound(repo);
});
