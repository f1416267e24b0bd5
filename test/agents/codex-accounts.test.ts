import { expect, test } from "bun:test";
import { say, think } from "../support/agents/responses-server";
import { Codex, shell } from "./codex";

const sealed = ({ model }: Codex) =>
  model.requests.at(-1).input.flatMap(({ encrypted_content }) => (encrypted_content ? [atob(encrypted_content)] : []));

/** The user's own new reasoning has to outlast the next rebuild, and the other account's has to stay out of it. */
async function expectToGoOn(codex: Codex, ...resumeArgs: string[]): Promise<void> {
  const { directory } = codex.resume(...resumeArgs);
  await codex.ask("Second job", [...think("mine"), ...say("Did two.")]);
  expect(codex.model.seen).toMatch(/First job.*echo one.*Did one\./);
  await codex.ask("Third job");
  codex.repo.json("-C", directory, "undo");
  expect(codex.resume("-C", directory).rebuilt).toBe(true);
  await codex.ask("Fourth job");
  expect(sealed(codex)).toEqual(["sealed mine"]);
  expect(codex.model.refusals).toEqual([]);
}

async function firstJob(codex: Codex): Promise<void> {
  await codex.ask("First job", [...think("theirs"), ...shell("echo one")], say("Did one."));
  codex.model.account = "second";
}

test("a fetched session goes on under another organisation's key", async () => {
  await using codex = new Codex();
  const { repo } = codex;
  await firstJob(codex);
  const [host, clone] = [`${repo.base}/host.git`, `${repo.base}/clone`];
  repo.git("clone", "--quiet", "--bare", ".", host);
  repo.git("remote", "add", "origin", host);
  const [{ id }] = repo.json("push", "--yes").sessions;
  repo.git("clone", "--quiet", host, clone);
  const config = `${codex.home}/config.toml`;
  repo.write({ [config]: `${repo.read(config)}[projects."${clone}"]\ntrust_level = "trusted"\n` });
  repo.json("-C", clone, "fetch");
  await expectToGoOn(codex, "-C", clone, id);
});

test("so does an imported one", async () => {
  await using codex = new Codex();
  const { repo } = codex;
  repo.json("init", "--remove", "--yes");
  await firstJob(codex);
  const copy = `${repo.base}/rollout.jsonl`;
  repo.write({ [copy]: repo.read(codex.logs()[0]), [`${codex.home}/sessions`]: null });
  repo.json("import", copy);
  await expectToGoOn(codex, repo.json("sessions").sessions[0].id);
});

test("after a change of account every prompt is refused, until one resume with --drop-reasoning", async () => {
  await using codex = new Codex();
  await firstJob(codex);
  expect((await codex.start("Refused job").done).output).toContain("could not be verified");
  codex.model.refusals.length = 0;
  expect(codex.repo.run("resume", "--drop-reasoning", "--print").stderr).toContain("reasoning");
  await expectToGoOn(codex);
});
