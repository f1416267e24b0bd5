import { afterAll, expect, test } from "bun:test";
import { BINARY, sandbox } from "../../support/sandbox";
import { inTime } from "../../support/scenarios/recording";

const repo = sandbox();
afterAll(() => repo[Symbol.dispose]());
repo.turn("Count", "seq 50000 > numbers.txt");

async function onTerminal(args: string[], env: Record<string, string> = {}): Promise<string> {
  let screen = "";
  const closed = Promise.withResolvers<void>();
  const data = (_: unknown, bytes: Uint8Array) => {
    screen += Buffer.from(bytes).toString();
  };
  const child = Bun.spawn([BINARY, ...args], {
    cwd: repo.root,
    env: { ...repo.env, TERM: "xterm", PAGER: 'echo "paged $(grep -c ^) $LESS"', ...env },
    terminal: { cols: 100, rows: 24, data, exit: () => closed.resolve() },
  });
  expect(await child.exited).toBe(0);
  await inTime(closed.promise, "the terminal to close");
  return screen;
}

test("a result that is taller than the terminal goes through the pager, and a short one does not", async () => {
  expect(await onTerminal(["diff"])).toMatch(/^paged 5000\d FRX\r\n$/);
  expect(await onTerminal(["diff"], { MENDCODE_PAGER: "head -1 >/dev/null; echo own" })).toBe("own\r\n");
  expect(await onTerminal(["timeline"])).toContain("Count");
});

test.each<[string, string[], Record<string, string>]>([
  ["--no-pager", ["--no-pager"], {}],
  ["an empty $PAGER", [], { PAGER: "" }],
  ["a pager that is not installed", [], { PAGER: "no-such-pager" }],
])("with %s, the result is printed", async (_, flags, env) => {
  expect(await onTerminal(["diff", ...flags], env)).toContain("+50000");
});

test("colour is for terminals, unless $NO_COLOR is set", async () => {
  expect(await onTerminal(["timeline"])).toContain("\x1b[");
  expect(await onTerminal(["timeline"], { NO_COLOR: "1" })).not.toContain("\x1b[");
  expect(repo.run("timeline").stdout).not.toContain("\x1b[");
});

test.each(["diff", "blame numbers.txt", "export --format html"])("`%s` ends quietly when its pipe closes", (line) => {
  const script = `{ "$0" ${line}; echo "status $?" >&2; } | head -1 >/dev/null`;
  expect(repo.exec(["sh", "-c", script, BINARY]).stderr).toBe("status 0\n");
});
