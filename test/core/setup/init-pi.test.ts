import { expect, test } from "bun:test";
import { sandbox } from "../../support/sandbox";

const EXTENSION = ".pi/extensions/mendcode.js";

test("init gives each worktree pi's extension, unseen by git, and --remove leaves nothing", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const linked = `${repo.base}/linked`;
  repo.git("worktree", "add", "--detach", linked);
  const before = [repo.state(), repo.state(linked), repo.read(".git/info/exclude")];

  expect(repo.json("init", "--agent", "pi").agents).toMatchObject([{ changed: true }]);
  expect(repo.read(`${linked}/${EXTENSION}`)).toBe(repo.read(EXTENSION));
  expect(repo.git("status", "--short")).toBe("");
  expect(repo.json("init", "--agent", "pi").agents).toMatchObject([{ changed: false }]);

  repo.json("init", "--remove", "--agent", "pi");
  expect([repo.state(), repo.state(linked), repo.read(".git/info/exclude")]).toEqual(before);
  expect(repo.exists(".pi")).toBe(false);
});

test("init asks for pi's trust until the nearest saved decision gives it, and never gives it itself", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const nextStep = () => repo.json("init", "--agent", "pi").agents[0].nextStep;
  const decide = (decisions: object) =>
    repo.write({ [`${repo.home}/.pi/agent/trust.json`]: JSON.stringify(decisions) });

  expect(nextStep()).toContain("until you trust");
  expect(repo.exists(`${repo.home}/.pi`)).toBe(false);
  decide({ [repo.base]: true });
  expect(nextStep()).not.toContain("trust");
  decide({ [repo.base]: true, [repo.root]: false });
  expect(nextStep()).toContain("until you trust");
});

test("an extension of the user's by the same name is neither overwritten nor removed", () => {
  using repo = sandbox({ [EXTENSION]: "// mine\n" });
  expect(repo.refusal("init", "--agent", "pi").message).toContain("left alone");
  repo.json("init", "--remove", "--agent", "pi");
  expect(repo.read(EXTENSION)).toBe("// mine\n");
});
