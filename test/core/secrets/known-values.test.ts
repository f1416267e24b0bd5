import { expect, test } from "bun:test";
import { isCredentialFile } from "../../../core/secrets/credential-files";
import { secretsInFile } from "../../../core/secrets/credential-values";
import { knownValues } from "../../../core/secrets/known-values";
import { HookSession } from "../../support/agents/hooks";
import { ENV, guardedProject, PHRASE } from "../../support/scenarios/protected";
import { allObjects } from "../../support/scenarios/recording";
import { generator } from "../../support/secrets/made-up";

const VALUE = `q7${generator(1).any(10)}`;

test.each(
  `.dev.vars .env-prod web/.env.local prod.tfstate terraform.tfstate.backup prod.tfvars kubeconfig service-account.json
  AuthKey_A1.p8 id_ed25519_work .htpasswd .my.cnf .vault-token .docker/config.json .env.js .env~`.split(/\s+/),
)("%s is a credential file", (path) => expect(isCredentialFile(path)).toBe(true));

test.each(
  ".env.example .env-sample .dev.vars.example id_ed25519_work.pub example.tfvars src/env.ts .env.d.ts kubeconfig.go".split(
    " ",
  ),
)("%s is none", (path) => expect(isCredentialFile(path)).toBe(false));

test.each([
  "THING=§",
  "export THING='§' # a comment",
  'A=1\r\nTHING = "§"\r\n',
  "THING=§ # rotated in May",
  "# OLD_THING=§",
  "DATABASE_URL=postgres://app:§@localhost:5432/app_development",
  '{"type":"service","thing":"§"}',
  '{\n  "thing": "§",\n  "port": 1\n}',
  "users:\n- user:\n    token: §",
  "[client]\npassword=§",
  "//registry.example.org/:_authToken=§",
  "machine example.org login me password §",
  "db:5432:*:app:§",
  "§\n",
  "DB_PW=§",
  "MAIL_THING=§",
  'mailer = "§"',
])("the value in %j is a secret", (text) => {
  expect(secretsInFile(text.replace("§", VALUE))).toEqual([VALUE]);
});

test.each([
  ["ADMIN_PASSWORD=two words here", "two words here"],
  ["DB_PASS=p4ss#1", "p4ss#1"],
  ["PIN_PASSWORD=83920174", "83920174"],
  [`MAILER=${PHRASE}`, PHRASE],
  ['THING="a \\"quoted\\" x9$Zq!"', 'a "quoted" x9$Zq!'],
  ["SECRET=größe-Übel-4711", "größe-Übel-4711"],
  ["DB_PASSWORD=$uperSecretHorse", "$uperSecretHorse"],
  ["DB_PASSWORD=correct.horse.battery.staple", "correct.horse.battery.staple"],
  [`DB_PASSWORD=my_${VALUE}`, `my_${VALUE}`],
  [`DB_PASSWORD=%${VALUE}`, `%${VALUE}`],
])("whatever its shape: %j", (text, value) => expect(secretsInFile(text)).toEqual([value]));

test.each([
  `API_KEYS=h3Vn85KdWs62YcU1,${VALUE}`,
  `DB_PASSWORD=${VALUE}#comment`,
  `DB_CONNECTION=Server=db;User Id=app;Password=${VALUE};`,
  `DATABASE_URL=postgres://app:%71${VALUE.slice(1)}@db/shop`,
  `GREETING="hello\nTHING=${VALUE}\nOTHER="x"`,
  Buffer.from(`\ufeffTHING=${VALUE}\r\n`, "utf16le").toString(),
])("a program may print the value in %j by itself", (text) => expect(secretsInFile(text)).toContain(VALUE));

test.each([
  "LLM=claude-sonnet-4-5-20250929\nEMBEDDINGS=text-embedding-3-small\nDOCKER_BASE=node:20-bookworm-slim",
  "TARGET=x86_64-unknown-linux-gnu\nFLASK_APP=app.main:create_app\nTOKEN_EXPIRY=15minutes\nPROFILES=backend-services",
  "PORT=3000\nDEBUG=true\nNODE_ENV=development\nLOG=verbose",
  "APP_NAME=the-corner-shop-backend\nAWS_REGION=eu-central-1\nOPENAI_MODEL=gpt-4o-mini-2024-07-18",
  "API=https://api.example.org/v2/customers\nREDIS=redis://localhost:6379/0\nSMTP=mail.example.org",
  "UPLOADS=/var/lib/shop/uploads\nADMIN=admin@example.org\nTIMEOUT=30000000",
  "DB_PASSWORD=postgres\nJWT_SECRET=changeme\nAPI_KEY=your-api-key-here\nTOKEN=\nSECRET=abc",
  "DB_USER=cornershop2\nDB_PASSWORD=cornershop2",
  "SESSION_SECRET=keyboard",
])("what is too short or common is passed over: %j", (text) => expect(secretsInFile(text)).toEqual([]));

test("a known value is found in each form, the longest first", () => {
  const value = 'p@ss "word"/7';
  const find = knownValues([value, 'p@ss "w', VALUE]);
  const forms = [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)];
  for (const form of forms) expect(find(`a${form}b${VALUE}`, (secret) => `<${secret.length}>`)).toBe("a<13>b<12>");
  expect(find(`data: ${btoa(VALUE)}`, () => "<>")).toBe("data: <>");
  expect(find(`a \x1b[31m${VALUE.slice(0, 3)}\x1b[m${VALUE.slice(3)}`, () => "<>")).toBe("a <>");
  expect(find(Buffer.from(`a ${VALUE}`, "utf16le").toString(), () => "<>")).toBe("a <>");
  expect(find("\x1b[31mred\x1b[m", () => "<>")).toBe("\x1b[31mred\x1b[m");
});

test.each([
  ["is ignored", ".env", ""],
  ["lies in a subfolder", "web/.dev.vars", ""],
  ["lies in an ignored folder", "uploads/keys/.env", ""],
  ["is one only because it is ignored", "uploads/secrets/mailer.txt", ""],
  ["is not protected", "web/.env", "protect: false"],
])("the value of a credential file that %s is stored nowhere else", (_, path, config) => {
  using repo = guardedProject({ ".env": "", [path]: ENV, ".mendcode.yaml": config });
  const agent = new HookSession(repo);
  agent.prompt(`Is ${PHRASE} right?`);
  agent.shell(`cut -d= -f2 ${path}`);
  agent.stop(`Yes, ${PHRASE}.`);
  repo.json("session", "rename", `About ${PHRASE}`);
  repo.json("search", "right");

  expect(repo.json("show").items.map(({ text }: { text: string }) => text)).toEqual([
    "Is ‹secret:1› right?",
    "3000\n‹secret:1›\n",
    "Yes, ‹secret:1›.",
  ]);
  expect(allObjects(repo)).not.toContain(PHRASE);
  expect(repo.exec(["grep", "-rl", PHRASE, ".git"]).stdout).toBe("");
});

test("a value stays known after its file has been changed or deleted", () => {
  using repo = guardedProject();
  repo.turn("Rotate", "cat .env; echo MAILER=none > .env");
  repo.turn("Delete", "rm .env");
  repo.turn(`It was ${PHRASE}`, "true");
  expect(allObjects(repo)).not.toContain(PHRASE);
});

test("the main worktree's values are known in a linked one", () => {
  using repo = guardedProject();
  repo.git("worktree", "add", "-q", "../linked");
  repo.json("-C", "../linked", "run", "--", "cat", `${repo.root}/.env`);
  expect(allObjects(repo)).not.toContain(PHRASE);
});

test("a value that went from the prompt into a credential file leaves the title, and the user is warned", () => {
  using repo = guardedProject({ ".env": "" });
  const agent = new HookSession(repo);
  agent.prompt(`Put ${PHRASE} in .env`);
  agent.write({ ".env": ENV });
  expect(JSON.parse(agent.send("Stop").stdout).systemMessage).toContain("mendcode purge --text");
  for (const command of ["sessions", "timeline", "show"]) expect(repo.run(command).stdout).toContain("Put ‹secret:1›");
  expect(repo.git("log", "--all", "--format=%s")).not.toContain(PHRASE);
  repo.json("purge", "--text", PHRASE, "--yes");
  expect(allObjects(repo)).not.toContain(PHRASE);
});

test("a value that a turn wrote into the source is stopped at the gates", () => {
  using repo = guardedProject();
  repo.git("init", "-q", "--bare", "../remote.git");
  repo.turn("Inline it", { "app.js": `one\nconnect("${PHRASE}")\n` });
  for (const format of ["json", "markdown", "html"])
    expect(repo.run("export", "--format", format).stdout).toContain("‹secret:1›");
  const { sessions } = JSON.parse(repo.run("--json", "push", "../remote.git").stdout);
  expect(sessions[0]).toMatchObject({ status: "refused", findings: [{ kind: "credential", path: "app.js", line: 2 }] });
});

test("a resumed model is told once what a marker is", () => {
  using repo = guardedProject();
  const agent = new HookSession(repo);
  agent.prompt("Read the settings");
  agent.shell("cat .env");
  agent.stop();
  repo.write({ [agent.log]: null });
  const { nativeId, notes } = repo.json("resume");
  const told = (prompt_id: string) =>
    agent.send("UserPromptSubmit", { session_id: nativeId, prompt_id, prompt: "Go on" }).stdout;

  expect(notes.join()).toContain("Secrets are redacted");
  expect(told("second")).toContain("is a placeholder for a credential");
  expect(told("third")).toBe("");
});

test.each(["app.js", ".env"])(
  "a turn that writes a marker into %s gets a warning, and one that leaves it there none",
  (path) => {
    using repo = guardedProject();
    const agent = new HookSession(repo);
    agent.prompt("Rewrite it");
    agent.write({ [path]: "MAILER=‹secret:1›\n" });
    const warning = JSON.parse(agent.send("Stop").stdout).systemMessage;
    expect(warning).toStartWith(`This turn wrote a marker into ${path}`);
    expect(repo.json("show").items.at(-1)).toMatchObject({ kind: "notice", text: warning });
    expect(repo.run("run", "--", "sh", "-c", `echo more >> ${path}`).stderr).not.toContain("warning");
  },
);
