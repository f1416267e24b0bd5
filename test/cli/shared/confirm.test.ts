import { expect, test } from "bun:test";
import { BINARY, sandbox } from "../../support/sandbox";
import { isStored, SECRET } from "../../support/scenarios/purge";
import { inTime } from "../../support/scenarios/recording";

const PURGE = ["purge", "--text", SECRET];
const EXPIRE = ["gc", "--older-than", "0s"];

test.each([
  ["Enter keeps what purge would delete", PURGE, "\r", 1],
  ["Ctrl-C keeps what purge would delete", PURGE, "\x03", 1],
  ["y lets purge delete", PURGE, "y", 0],
  ["Enter keeps what gc would delete", EXPIRE, "\r", 1],
  ["y lets gc delete", EXPIRE, "y", 0],
])("on a terminal, after a preview, %s", async (_, command, key, exitCode) => {
  using repo = sandbox({ "app.txt": "one\n" });
  const { session } = repo.turn("Leak", { "app.txt": SECRET });
  let screen = "";
  const asked = Promise.withResolvers<void>();
  const declined = Promise.withResolvers<void>();
  const data = (_: Bun.Terminal, bytes: Uint8Array) => {
    screen += Buffer.from(bytes);
    if (screen.includes("Yes")) asked.resolve();
    if (screen.includes("Cancelled. Nothing was changed.")) declined.resolve();
  };
  const child = Bun.spawn([BINARY, ...command], { cwd: repo.root, env: repo.env, terminal: { cols: 160, data } });
  await inTime(Promise.race([asked.promise, child.exited]), "the question");
  expect(screen).toContain(session);
  child.terminal?.write(key);
  expect(await child.exited).toBe(exitCode);
  if (exitCode !== 0) await inTime(declined.promise, "the word that nothing was changed");
  child.terminal?.close();
  expect(screen).not.toContain("error:");
  expect(isStored(repo, SECRET)).toBe(exitCode !== 0);
});
