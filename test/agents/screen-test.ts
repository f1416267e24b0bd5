import { test } from "bun:test";
import { lacks } from "../support/system/tools";

/**
 * A test that types on an agent's own screen. It gets a second try, because such a screen can drop keys.
 * No other test does: a retry would hide a race in mendcode.
 */
export function screenTest(name: string, body: () => Promise<void>): void {
  test.skipIf(lacks("tmux"))(name, body, { retry: 1 });
}
