import { expect, test } from "bun:test";
import { recordedMode } from "../../../git/snapshot/recorded-modes";

const WINDOWS = { keeps: "read_only", hasStandIns: true };
const EXFAT = { keeps: "nothing", hasStandIns: true };
const LINKS_OFF = { keeps: "modes", hasStandIns: true };

test.each([
  ["a file on Windows", WINDOWS, "100666", undefined, "100644"],
  ["a read-only one", WINDOWS, "100444", "100644", "100444"],
  ["one that git knows as executable", WINDOWS, "100666", "100755", "100755"],
  ["a folder with the read-only flag", WINDOWS, "40444", undefined, "40755"],
  ["a stand-in for a link", WINDOWS, "100666", "120000", "120777"],
  ["a real link", WINDOWS, "120666", "100644", "120666"],
  ["a file in a link's place, where links work", { ...WINDOWS, hasStandIns: false }, "100666", "120000", "100644"],
  ["a file on exFAT", EXFAT, "100777", "100644", "100644"],
  ["a private file in a link's place", LINKS_OFF, "100600", "120000", "100600"],
  ["a private file where only links are off", LINKS_OFF, "100600", "100755", "100600"],
])("%s", (_, rules, found, tracked, expected) => {
  const mode = recordedMode(rules, Number.parseInt(found, 8), tracked && Number.parseInt(tracked, 8));
  expect(mode.toString(8)).toBe(expected);
});
