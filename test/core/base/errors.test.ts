import { expect, test } from "bun:test";
import { UserError, unlessDamaged, unlessUserError, userErrorOrThrow } from "../../../core/base/errors";
import { idsMatching, pickOne } from "../../../core/base/pick";
import { damaged } from "../../../git/base/errors";

const throwing = (error: Error) => () => {
  throw error;
};
const outcome = (attempt: () => unknown) => {
  try {
    return attempt();
  } catch {
    return "thrown";
  }
};

test.each([
  ["a result", () => 1, 1, 1],
  ["damage", throwing(damaged("Bad.")), undefined, undefined],
  ["a refusal", throwing(new UserError("busy", "Busy.", "Wait.")), "thrown", undefined],
  [
    "the system's refusal",
    throwing(Object.assign(new Error("No."), { code: "EACCES", errno: -13 })),
    "thrown",
    undefined,
  ],
  ["a bug", throwing(new TypeError("Bug.")), "thrown", "thrown"],
])("%s, under unlessDamaged and unlessUserError", (_, work, ifDamaged, ifUserError) => {
  expect(outcome(() => unlessDamaged(work))).toBe(ifDamaged);
  expect(outcome(() => unlessUserError(work))).toBe(ifUserError);
});

test("userErrorOrThrow lets a bug go on", () => {
  expect(userErrorOrThrow(damaged("Bad."))).toMatchObject({ code: "damaged", message: "Bad." });
  expect(() => userErrorOrThrow(new TypeError("Bug."))).toThrow(TypeError);
});

test.each([
  ["ab", ["ab"]],
  ["a", ["ab", "abc"]],
  ["x", []],
])("the ids that match %s", (name, ids) => {
  expect(idsMatching(["ab", "abc", "b"], name)).toEqual(ids);
});

test("one match is picked, and several are listed", () => {
  const picking = { name: "a", kind: "things", nameOf: String, listed: 2 };
  expect(pickOne([], picking)).toBeUndefined();
  expect(pickOne(["ab"], picking)).toBe("ab");
  expect(() => pickOne(["ab", "ac", "ad"], picking)).toThrow(
    expect.objectContaining({ code: "ambiguous", message: '"a" matches 3 things.', hint: "Pick one of: ab, ac" }),
  );
});
