import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import fc from "fast-check";
import { Source } from "../../../../core/agents/shared/logs/source";
import { UserError } from "../../../../core/base/errors";
import { liveTurns } from "../../../../core/model/state";
import { openWorkspace } from "../../../../core/record/lock";
import { requireSession } from "../../../../core/store/sessions";
import { readTranscript } from "../../../../core/store/turn-commit";
import { importLogs } from "../../../../core/transfer/import/import";
import { FORMATS, fileOf, LINE_FORMATS, type Row } from "../../../support/agents/logs";
import { seeded } from "../../../support/samples/git-layer";
import { type Sandbox, sandbox } from "../../../support/sandbox";
import { saved } from "../../../support/scenarios/importing";

const ODD = [
  null,
  undefined,
  true,
  -1,
  1e300,
  "",
  "user",
  "\ud800\0",
  "constructor",
  [],
  [null],
  [[]],
  {},
  { toString: 1 },
];

/** Each place where a value stands, as its holder and its key there. */
function places(value: unknown): [Row, string][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [[value as Row, key], ...places(inner)]);
}

/** The prompts that a file gives, read back through the stored schemas, or else why it is refused. */
async function importerIn(repo: Sandbox) {
  const workspace = await openWorkspace({
    cwd: repo.root,
    env: repo.env,
    now: Date.now,
    uuid: () => crypto.randomUUID(),
  });
  const { repository } = workspace;
  return (content: string | Buffer): string[] | UserError => {
    const name = saved(repo, content);
    try {
      const candidates = [{ name, modifiedAt: 0, open: () => Source.open(name, 1e6) }];
      const [{ id = "" } = {}] = importLogs(workspace, { candidates, isSearch: false }).sessions;
      const turns = [...liveTurns(requireSession(repository, id))].reverse();
      return turns.map((turn) => readTranscript(repository.objects, turn).prompt);
    } catch (error) {
      if (!(error instanceof UserError) || error.code !== "invalid_input") throw error;
      return error;
    } finally {
      for (const folder of ["refs/mendcode", "objects/pack"])
        rmSync(`${repo.root}/.git/${folder}`, { recursive: true, force: true });
    }
  };
}

test.each(Object.entries(FORMATS))("%s with odd values is imported readably or refused by line", async (_, write) => {
  using repo = sandbox();
  const tryImport = await importerIn(repo);
  const changes = fc.array(fc.tuple(fc.nat(9999), fc.constantFrom(...ODD)), { minLength: 1, maxLength: 4 });
  const property = fc.property(changes, (changed) => {
    const rows = structuredClone(write(["One", "Two"]));
    const all = places(rows);
    for (const [at, value] of changed) {
      const [holder = {}, key = ""] = all[at % all.length] ?? [];
      holder[key] = value;
    }
    const result = tryImport(fileOf(rows) ?? "");
    if (result instanceof UserError) expect(result.message).toMatch(/line \d+: |holds no conversation|is empty/);
    else expect(result).not.toBeEmpty();
  });
  fc.assert(property, seeded(25));
});

test.each(Object.entries(LINE_FORMATS))("%s cut at any byte gives the turns before the cut", async (_, write) => {
  using repo = sandbox();
  const tryImport = await importerIn(repo);
  const asked = ["Öne", "Twö", "Thréé"];
  const file = Buffer.from(fileOf(write(asked)));
  const property = fc.property(fc.integer({ min: file.indexOf(10, file.indexOf("Öne")), max: file.length }), (end) => {
    const whole = file.toString("utf8", 0, file.lastIndexOf(10, end));
    expect(tryImport(file.subarray(0, end))).toEqual(asked.filter((prompt) => whole.includes(prompt)));
  });
  fc.assert(property, seeded(10));
});

test.each(Object.entries(LINE_FORMATS))("%s with any one row torn keeps every other prompt", async (_, write) => {
  using repo = sandbox();
  const tryImport = await importerIn(repo);
  const asked = ["One", "Two"];
  const lines = write(asked).map((row) => JSON.stringify(row));
  for (const [at, line] of lines.entries()) {
    const result = tryImport(lines.with(at, line.slice(0, line.length / 2)).join("\n"));
    expect(result).toEqual(expect.arrayContaining(asked.filter((prompt) => !line.includes(`"${prompt}"`))));
    expect((result as string[]).length).toBeLessThanOrEqual(asked.length);
  }
});
