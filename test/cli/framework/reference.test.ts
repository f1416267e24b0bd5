import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { CATALOGUE } from "../../../cli/catalogue";
import type { CatalogueEntry } from "../../../cli/framework/command";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";

const FILE = `${import.meta.dir}/../../../docs/commands.md`;
const SHARED_OPTION = /^ +(?:--json|-C, --directory|-s, --session|--no-pager|-h, --help) .*\n/gm;

async function section(repo: Sandbox, words: string[], listing: CatalogueEntry): Promise<string[]> {
  const help = repo
    .ok([BINARY, ...words, "--help"])
    .replace(SHARED_OPTION, "")
    .replace("Options:\n\n", "");
  const { subcommands = {} } = (await listing.load()).default;
  const below = Object.entries(subcommands).map(([name, inner]) => section(repo, [...words, name], inner));
  return [`### ${words.join(" ")}`, `\`\`\`\n${help}\`\`\``, ...(await Promise.all(below)).flat()];
}

test("docs/commands.md is the help of every command; `UPDATE_DOCS=1 npm test` rewrites it", async () => {
  using repo = sandbox();
  const parts = ["# Commands", "Generated from `--help`.", `\`\`\`\n${repo.ok([BINARY, "--help"])}\`\`\``];
  for (const [group, commands] of Object.entries(CATALOGUE)) {
    parts.push(`## ${group}`);
    for (const [name, listing] of Object.entries(commands)) parts.push(...(await section(repo, [name], listing)));
  }
  const page = `${parts.join("\n\n")}\n`;
  if (process.env.UPDATE_DOCS) writeFileSync(FILE, page);
  expect(readFileSync(FILE, "utf8")).toBe(page);
});
