import { expect, test } from "bun:test";
import fc from "fast-check";
import { COMMANDS } from "../../cli/catalogue";
import { parseArguments } from "../../cli/framework/arguments";
import { type CatalogueEntry, GLOBAL_OPTIONS, type Options, UsageError } from "../../cli/framework/command";
import { parseArguments as parseAsReleased } from "./released-arguments";

async function outcome(parse: typeof parseArguments | typeof parseAsReleased, words: string[], options: Options) {
  try {
    return await parse(words, options);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return { refused: error.message, hint: error.hint };
  }
}

async function expectAsReleased(words: string[], options: Options) {
  const found = await outcome(parseArguments, words, options);
  expect(found).toStrictEqual(await outcome(parseAsReleased, words, options));
  return found;
}

const OPTIONS: Options = {
  ...GLOBAL_OPTIONS,
  message: { short: "m", value: "TEXT", help: "" },
  file: { short: "f", value: "PATH", repeats: true, help: "" },
  worktree: { value: "DIR", optional: true, help: "" },
  "max-steps": { value: "N", help: "" },
  "dry-run": { short: "n", help: "" },
  yes: { short: "y", help: "" },
};

const TABLE: [words: string[], expected: object][] = [
  [["-s", "0123"], { flags: { session: "0123" } }],
  [["-m", "1e5"], { flags: { message: "1e5" } }],
  [["-m", ""], { flags: { message: "" } }],
  [["-m", "- fix"], { flags: { message: "- fix" } }],
  [["-m", "false"], { flags: { message: "false" } }],
  [["-m0123"], { flags: { message: "0123" } }],
  [["-m=a"], { flags: { message: "=a" } }],
  [["--message=", "3"], { flags: { message: "" }, args: ["3"] }],
  [["--message=a=b\nc"], { flags: { message: "a=b\nc" } }],
  [["--max-steps", "007"], { flags: { "max-steps": "007" } }],
  [["--dry-run", "3"], { flags: { "dry-run": true }, args: ["3"] }],
  [["--yes", "false", "0x10", ""], { flags: { yes: true }, args: ["false", "0x10", ""] }],
  [["--no-pager", "3"], { flags: { "no-pager": true }, args: ["3"] }],
  [["-yn"], { flags: { yes: true, "dry-run": true } }],
  [["-ym", "a"], { flags: { yes: true, message: "a" } }],
  [["-ymn"], { flags: { yes: true, message: "n" } }],
  [["-y", "--yes", "-y"], { flags: { yes: true } }],
  [["-m", "a", "--message", "b", "-mc"], { flags: { message: "c" } }],
  [["-f", "a"], { flags: { file: ["a"] } }],
  [["-f", "1", "--file", "2", "-f3"], { flags: { file: ["1", "2", "3"] } }],
  [["--worktree"], { flags: { worktree: true } }],
  [["--worktree", "true", "3"], { flags: { worktree: "true" }, args: ["3"] }],
  [["--worktree", "-y"], { flags: { worktree: true, yes: true } }],
  [["--worktree", "-"], { flags: { worktree: true }, args: ["-"] }],
  [["--worktree="], { flags: { worktree: "" } }],
  [["-", "-m", "-"], { flags: { message: "-" }, args: ["-"] }],
  [["a", "--", "-m", "--", "01", "\0"], { args: ["a"], rest: ["-m", "--", "01", "\0"] }],
  [["-m", "-y"], { flags: { message: "-y" } }],
  [["-m", "--other"], { flags: { message: "--other" } }],
  [["-m", "--no-yes"], { flags: { message: "--no-yes" } }],
  [["--message=--json"], { flags: { message: "--json" } }],
  [["-m", "\0a", "\0\0"], { flags: { message: "\0a" }, args: ["\0\0"] }],
  [["-m", "__proto__", "constructor"], { flags: { message: "__proto__" }, args: ["constructor"] }],
  [["-m"], { refused: "-m needs a value: TEXT." }],
  [["--message", "--json"], { refused: "--message needs a value: TEXT." }],
  [["-m", "--", "a"], { refused: "-m needs a value: TEXT." }],
  [["--yes="], { refused: "--yes takes no value." }],
  [["--no-pager=1"], { refused: "--no-pager takes no value." }],
  [["--mesage", "a"], { refused: "Unknown option --mesage.", hint: "Did you mean `--message`?" }],
  [["--dryRun"], { refused: "Unknown option --dryRun." }],
  [["--pager"], { refused: "Unknown option --pager." }],
  [["--no-yes"], { refused: "Unknown option --no-yes." }],
  [["--m", "a"], { refused: "Unknown option --m." }],
  [["--message.a=b"], { refused: "Unknown option --message.a." }],
  [["--__proto__"], { refused: "Unknown option --__proto__." }],
  [["--__proto__.a=b"], { refused: "Unknown option --__proto__.a." }],
  [["--x="], { refused: "Unknown option --x." }],
  [["---yes"], { refused: "Unknown option ---yes." }],
  [["-yx", "--other"], { refused: "Unknown option -x." }],
  [["-y-"], { refused: "Unknown option --." }],
  [["--=a=b"], { refused: "Unknown option --=a=b." }],
  [["-1"], { refused: "Unknown option -1." }],
];

test.each(TABLE)("%j is read as the release read it", async (words, expected) => {
  const found = await expectAsReleased(words, OPTIONS);
  if ("refused" in expected) expect(found).toMatchObject(expected);
  else expect(found).toEqual({ args: [], rest: [], flags: {}, ...expected });
});

async function optionsBelow(name: string, listing: CatalogueEntry): Promise<[string, Options][]> {
  const { options, subcommands = {} } = (await listing.load()).default;
  const below = Object.entries(subcommands).map(([word, inner]) => optionsBelow(`${name} ${word}`, inner));
  return [[name, { ...options, ...GLOBAL_OPTIONS }], ...(await Promise.all(below)).flat()];
}

const EVERY_COMMAND = (await Promise.all(Array.from(COMMANDS, (entry) => optionsBelow(...entry)))).flat();

function commandLines(options: Options) {
  const oneOf = (words: string[]) => fc.constantFrom(...words);
  const value = oneOf([
    "",
    "a",
    "0123",
    "1e5",
    "true",
    "false",
    "-",
    "=",
    "a=b",
    "\0",
    " ",
    "é😀",
    "a\nb",
    "__proto__",
  ]);
  const long = oneOf(Object.keys(options).map((name) => `--${name}`));
  const letter = oneOf(Object.values(options).flatMap(({ short }) => short ?? []));
  const group = fc.string({ unit: letter, minLength: 1, maxLength: 3 }).map((letters) => `-${letters}`);
  const noise = fc.string({
    unit: fc.oneof(letter, oneOf(["-", "--", "=", ".", "no-", "x", "1", "é", "😀"])),
    maxLength: 4,
  });
  const word = fc.oneof(
    { arbitrary: value, weight: 5 },
    { arbitrary: long, weight: 5 },
    { arbitrary: group, weight: 2 },
    fc.tuple(long, value).map((parts) => parts.join("=")),
    fc.tuple(fc.oneof(group, long, oneOf(["-", "--"])), fc.oneof(value, noise)).map((parts) => parts.join("")),
  );
  return fc.array(word, { maxLength: 7 });
}

test.each(EVERY_COMMAND)("any words after `%s` are read as the release read them", async (name, options) => {
  const property = fc.asyncProperty(commandLines(options), async (words) => {
    await expectAsReleased(words, options);
  });
  await fc.assert(property, { seed: Bun.hash.crc32(name), numRuns: 300 });
});
