/** From each real agent's turn to a pull request: the model hears of a drop, and a failed check is reported as such. */
import { expect, test } from "bun:test";
import type { Sandbox } from "../support/sandbox";
import * as claudeCode from "./claude";
import * as codexCli from "./codex";
import * as geminiCli from "./gemini";
import * as opencodeCli from "./opencode";
import * as piCli from "./pi";

const WORK = "echo kept > a.txt; echo unwanted > b.txt";
const CHECK = "make test";

async function ships<Reply>(
  { repo, model }: { repo: Sandbox; model: { requests: unknown[] } },
  ask: (prompt: string, ...replies: Reply[]) => Promise<unknown>,
  shell: (command: string) => Reply,
) {
  repo.write({ Makefile: "test:\n\tfalse\n" });
  repo.git("switch", "-qc", "topic");
  await ask("Add the files", shell(WORK), shell(CHECK));
  const [, unwanted] = repo.json("review").hunks;
  repo.json("review", "--drop", unwanted.id, "-m", "One file will do");
  // The digest quotes the title, and the scripted model would answer the first prompt again.
  repo.json("session", "rename", "Two files");
  await ask("Anything else?");
  expect(JSON.stringify(model.requests.at(-1))).toContain("b.txt (new file). Why: One file will do");
  expect(repo.json("commit").commits).toMatchObject([{ turns: [1], changes: [{ path: "a.txt" }] }]);
  expect(repo.json("why").turns).toMatchObject([{ turn: 1, lines: 1 }]);
  expect(repo.json("pr").body).toContain("- `make test`: **failed**");
}

test("Claude Code", async () => {
  await using claude = new claudeCode.Claude();
  await ships(claude, claude.ask.bind(claude), claudeCode.shell);
});

test("Codex", async () => {
  await using codex = new codexCli.Codex();
  await ships(codex, codex.ask.bind(codex), codexCli.shell);
});

test("Gemini CLI", async () => {
  await using gemini = new geminiCli.Gemini();
  const argv = () => ["gemini", ...(gemini.model.requests.length > 0 ? ["--resume", "latest"] : [])];
  const directory = gemini.repo.root;
  await ships(
    gemini,
    (prompt, ...replies) => gemini.run({ argv: argv(), directory }, prompt, replies),
    geminiCli.shell,
  );
});

test("pi", async () => {
  await using pi = new piCli.Pi();
  const running = pi.start();
  await ships(pi, running.ask.bind(running), piCli.shell);
});

test("opencode", async () => {
  await using opencode = new opencodeCli.Opencode();
  const argv = () => (opencode.model.requests.length > 0 ? ["opencode", "--continue"] : []);
  await ships(opencode, (prompt, ...replies) => opencode.run({ argv: argv() }, prompt, ...replies), opencodeCli.shell);
});
