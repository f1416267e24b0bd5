import { expect, test } from "bun:test";
import { committedChanges } from "../../../git/history/branch-changes";
import { commitsOnlyIn } from "../../../git/history/log";
import { open } from "../../support/samples/git-layer";
import { Sandbox } from "../../support/sandbox";

const START = 1_700_000_000;

/**
 * Each commit adds the file of its name, at the second shown.
 *
 *   a(0) - b(10) - d(30) ------------ g(60)   main
 *            \       \
 *             c(20) - merge(40) - f(50)       topic
 */
function history(repo, format) {
  repo.sh(`
    at() { export GIT_COMMITTER_DATE="@$((${START} + $1)) +0000"; }
    add() { at $2; echo $1 > $1; git add $1; git commit -qm $1; git tag $1; }
    git init -q --object-format=${format}; git config uploadpack.allowFilter true
    add a 0; add b 10; git checkout -qb topic; add c 20; git checkout -q main; add d 30
    git checkout -q topic; at 40; git merge -q --no-edit main; add f 50; git checkout -q main; add g 60`);
}

const clone = (flags) => `git clone -q --no-checkout --no-single-branch ${flags} "file://$PWD" ../clone`;

test.each([
  ["a repository", "sha1", ":", ["c", "f"]],
  ["a SHA-256 repository", "sha256", ":", ["c", "f"]],
  ["a partial clone", "sha1", clone("--filter=blob:none"), ["c", "f"]],
  ["a shallow clone", "sha1", clone("--depth=2 --no-tags"), ["c", "f", "g"]],
  ["a repository with a replaced commit", "sha1", "git replace --graft f a", ["b", "c", "d", "f"]],
])("in %s, a branch's commits are those that git lists", async (_, format, prepare, changed) => {
  using repo = new Sandbox();
  history(repo, format);
  const tip = repo.git("rev-parse", "topic");
  const main = repo.git("rev-parse", "main");
  repo.sh(prepare);
  const root = repo.exists("../clone") ? `${repo.base}/clone` : repo.root;
  const repository = open(repo, root);
  for (const base of [main, undefined]) {
    for (const second of [0, 20, 21, 51].map((offset) => START + offset)) {
      const listed = repo.git("-C", root, "rev-list", `--max-age=${second}`, tip, ...(base ? [`^${base}`] : []));
      expect(await commitsOnlyIn(repository, tip, base, second * 1000 + 999)).toEqual(listed.match(/\w+/g) ?? []);
    }
  }
  expect([...(await committedChanges(repository, tip, main, START * 1000)).keys()].sort()).toEqual(changed);
});

test.each(["", "--filter=blob:none", "--depth=2 --no-tags"])("a clone %s is walked without git", async (flags) => {
  using repo = new Sandbox();
  history(repo, "sha1");
  repo.sh(clone(flags));
  const root = `${repo.base}/clone`;
  const [tip, main] = repo.git("rev-parse", "topic", "main").split("\n");
  const listed = repo.git("-C", root, "rev-list", tip, `^${main}`).split("\n");
  repo.env.PATH = "";
  expect(await commitsOnlyIn(open(repo, root), tip, main, START * 1000)).toEqual(listed);
});

test("a missing commit is reported by git", async () => {
  using repo = new Sandbox();
  history(repo, "sha1");
  const [tip, lost] = repo.git("rev-parse", "topic", "c").split("\n");
  repo.write({ [`.git/objects/${lost.slice(0, 2)}/${lost.slice(2)}`]: null });
  await expect(commitsOnlyIn(open(repo), tip, undefined, START * 1000)).rejects.toMatchObject({
    code: "git_failed",
    message: expect.stringContaining(lost),
  });
});

test.each([1, 3])("what the base holds below %d backdated commits is not the branch's", async (backdated) => {
  using repo = new Sandbox();
  history(repo, "sha1");
  repo.sh(`for n in $(seq ${backdated}); do
    GIT_COMMITTER_DATE="@${START - 100} +0000" git commit -q --allow-empty -m Backdated; done`);
  const [tip, main] = repo.git("rev-parse", "topic", "main").split("\n");
  const own = repo.git("rev-parse", "f", "f^", "c").split("\n");
  expect(await commitsOnlyIn(open(repo), tip, main, START * 1000)).toEqual(own);
});
