import { expect, test } from "bun:test";
import { type Claim, joinClaims, type Mark, markOf, NO_CLAIM } from "../../../core/model/authorship";

const CLAIMS = {
  idle: NO_CLAIM,
  "writing it": { paths: new Set(["a.txt"]), anywhere: false },
  "writing elsewhere": { paths: new Set(["b.txt"]), anywhere: false },
  "in a shell": { paths: new Set(), anywhere: true },
} satisfies Record<string, Claim>;

test.each<[keyof typeof CLAIMS, keyof typeof CLAIMS, Mark | "its own"]>([
  ["writing it", "idle", "its own"],
  ["writing it", "in a shell", "its own"],
  ["writing it", "writing it", "unknown"],
  ["in a shell", "idle", "its own"],
  ["in a shell", "writing elsewhere", "its own"],
  ["in a shell", "writing it", "foreign"],
  ["in a shell", "in a shell", "unknown"],
  ["writing elsewhere", "idle", "outside"],
  ["writing elsewhere", "in a shell", "foreign"],
  ["idle", "idle", "outside"],
  ["idle", "writing elsewhere", "outside"],
  ["idle", "writing it", "foreign"],
  ["idle", "in a shell", "foreign"],
])("with the turn %s and another %s, a file's change is %s", (own, other, mark) => {
  expect<string>(markOf("a.txt", CLAIMS[own], CLAIMS[other]) ?? "its own").toBe(mark);
});

test("several sessions claim all that any of them does", () => {
  expect(joinClaims(Object.values(CLAIMS))).toEqual({ paths: new Set(["a.txt", "b.txt"]), anywhere: true });
  expect(joinClaims([])).toEqual(NO_CLAIM);
});
