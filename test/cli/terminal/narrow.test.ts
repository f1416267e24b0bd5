import { afterAll, expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, sandbox } from "../../support/sandbox";
import { inTime } from "../../support/scenarios/recording";

const PROMPT = "Make the discount a percentage of the total rather than a flat amount, and round it to whole cents";
const CODE = "const total = items.reduce((sum, item) => sum + item.price * item.quantity, 0) * (1 - discount / 100);";
const repo = sandbox();
afterAll(() => repo[Symbol.dispose]());
const agent = new HookSession(repo);
const session = agent.prompt(PROMPT);
agent.write({ "cart.ts": `${CODE}\n` });
agent.stop(PROMPT);
repo.json("label", "tests pass");

async function onTerminal(cols: number, line: string): Promise<string> {
  const chunks: Buffer[] = [];
  const closed = Promise.withResolvers<void>();
  const child = Bun.spawn([BINARY, ...line.split(" ")], {
    cwd: repo.root,
    env: { ...repo.env, TERM: "xterm", PAGER: "" },
    terminal: {
      cols,
      rows: 24,
      data: (_, bytes) => void chunks.push(Buffer.from(bytes)),
      exit: () => closed.resolve(),
    },
  });
  await child.exited;
  await inTime(closed.promise, "the terminal to close");
  return Bun.stripANSI(Buffer.concat(chunks).toString()).replaceAll("\r", "");
}

test.each(["timeline", "show", "blame cart.ts", "blame cart.ts:1", "status", "merge", "diff --help"])(
  "`%s` fits a narrow terminal, and is not wrapped in a pipe",
  async (line) => {
    const widest = (text: string) => Math.max(...text.split("\n").map((row) => Bun.stringWidth(row)));
    const { stdout, stderr } = repo.run(...line.split(" "));
    expect(widest(stdout + stderr)).toBeGreaterThan(72);
    expect(widest(await onTerminal(72, line))).toBeLessThanOrEqual(72);
  },
);

test("a timeline's prompt gives way to its label, and blame's prompts move above the code", async () => {
  expect(await onTerminal(80, "timeline")).toContain("… [tests pass]\n");
  expect(await onTerminal(80, "blame cart.ts")).toMatch(/^\w{12} {2}turn 1 {2}Make .*\n\nturn 1 {2}1 {2}const total/);
  expect(await onTerminal(200, "blame cart.ts")).toBe(repo.run("blame", "cart.ts").stdout);
});

test("what is to be copied stays on one line: a command in a hint, a patch and a file", async () => {
  expect(await onTerminal(40, "blame cart.ts:1")).toContain(`\`mendcode show 1 -s ${session}\``);
  expect(await onTerminal(40, "diff")).toContain(`+${CODE}\n`);
  expect(await onTerminal(40, "show 1:cart.ts")).toBe(`${CODE}\n`);
});

test("messages name a session by title and id, while commands and JSON's fields have the id alone", () => {
  const name = `"Make the discount a percentage of the…" (${session})`;
  const { stdout, stderr } = repo.run("session", "archive");
  expect(stdout).toBe(`Archived session ${name}.\n`);
  expect(stderr).toContain(`\`mendcode session restore ${session}\``);
  expect(repo.exec([BINARY, "-C", repo.root, "merge"], { cwd: repo.home }).stderr).toContain(
    `Session ${name} has no fork`,
  );
  expect(repo.json("status").session).toBe(session);
});
