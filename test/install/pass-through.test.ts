import { expect, test } from "bun:test";
import { resolve } from "node:path";
import { Sandbox } from "../support/sandbox";

const SOURCE = resolve(import.meta.dir, "../../release/launcher/pass-through.ts");

/** A script for Node that passes through to the program that its arguments name. */
function launcher(site: Sandbox): string[] {
  site.write({
    "launcher.ts": `import { endAs, passThrough } from ${JSON.stringify(SOURCE)};
      endAs(await passThrough(process.argv[2], process.argv.slice(3)));`,
  });
  site.ok([process.execPath, "build", "--target=node", "launcher.ts", "--outfile=launcher.mjs"]);
  return ["node", "launcher.mjs"];
}

test("at a terminal, Ctrl-C is left to the terminal, and the launcher waits for the program", async () => {
  using site = new Sandbox();
  // The launcher alone gets a SIGINT and then a SIGTERM. If it passed the first on, the program would exit with 1.
  const script = `trap 'exit 1' INT; trap 'exit 42' TERM; kill -INT $PPID; sleep 0.5; kill -TERM $PPID
    for n in $(seq 300); do sleep 0.1; done`;
  const child = Bun.spawn([...launcher(site), "sh", "-c", script], { cwd: site.root, env: site.env, terminal: {} });
  expect(await child.exited).toBe(42);
  child.terminal.close();
});

test("a program that ends by a signal which Node ignores gives a shell's exit code for it", () => {
  using site = new Sandbox();
  expect(site.exec([...launcher(site), "sh", "-c", "kill -PIPE $$"]).exitCode).toBe(141);
});

test("a program that cannot start is named, with the next step", () => {
  using site = new Sandbox();
  const { exitCode, stderr } = site.exec([...launcher(site), "./absent"]);
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/Could not start \.\/absent \(.*ENOENT\)\. Install it again/);
});
