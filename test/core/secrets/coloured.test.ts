import { expect, test } from "bun:test";
import { withoutSecrets } from "../../../core/secrets/unnumbered";

const red = (text) => `\x1b[01;31m\x1b[K${text}\x1b[m\x1b[K`;
const BODY = "q7Zk2LmN8pR4tVw1XyB6cD3fG5hJ9sKa0EuT";

test.each([
  ["a token whose prefix is marked", `${red("ghp_")}${BODY}`],
  ["a value whose name is marked", `DB_${red("PASSWORD")}=${BODY}`],
])("%s is redacted", (_, text) => {
  expect(withoutSecrets(text)).not.toContain(BODY);
});

test("a coloured text without a secret keeps its colours", () => {
  expect(withoutSecrets(`${red("error")}: no such file`)).toBe(`${red("error")}: no such file`);
});
