import { expect, test } from "bun:test";
import { engineProject } from "../../support/scenarios/queueing";
import { allObjects, fakeToken } from "../../support/scenarios/recording";
import { result } from "../../support/scenarios/sending";

/** A session whose held queue has a secret that redaction knows, and a phrase that it does not. */
async function withHeldQueue({ repo, busy }: ReturnType<typeof engineProject>) {
  const { done } = await busy();
  repo.write({ "../private.txt": "the hidden phrase", "../public.txt": "harmless words" });
  const attach = ["--attach", "../private.txt", "--attach", "../public.txt"];
  repo.json("send", `Use ${fakeToken()} and the hidden phrase`, "--mode", "queue", ...attach);
  await Promise.all([result(repo, "cancel"), done]);
}

test("purge reaches queued prompts, in git and as they were typed", async () => {
  using project = engineProject();
  const { repo, model } = project;
  await withHeldQueue(project);
  expect(repo.json("purge", "--text", "the hidden phrase", "--yes").conversations).toBe(1);
  expect(allObjects(repo)).not.toContain("the hidden phrase");
  expect(repo.sh("cat .git/mendcode/unsent/*/*")).not.toContain("the hidden phrase");
  await result(repo, "queue", "send");
  const sent = JSON.stringify(model.requests.at(-1)?.body);
  expect([fakeToken(), "harmless words", "the hidden phrase"].map((it) => sent.includes(it))).toEqual([
    true,
    true,
    false,
  ]);
});

test("deleting a session takes the original of its draft", async () => {
  using project = engineProject();
  const { repo } = project;
  repo.turn("Begin", "true");
  const { session } = repo.json("handoff", `Use ${fakeToken()} and the hidden phrase`);
  expect(repo.exists(`.git/mendcode/unsent/${session}`)).toBe(true);
  repo.json("session", "delete", session, "--yes");
  expect(repo.exists(`.git/mendcode/unsent/${session}`)).toBe(false);
  expect(repo.exists(`.git/mendcode-local/state/drafts/${session}`)).toBe(false);
});
