import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { redactText, redactValue } from "../../../core/secrets/redact";
import { atTheGate, findingsByRule, RULE_IDS } from "../../../core/secrets/rule-set";
import { unnumbered, withoutSecrets } from "../../../core/secrets/unnumbered";
import { LOOK_ALIKES } from "../../support/secrets/look-alikes";
import { generator, type MadeUp, madeUpSecrets, vendorTokens } from "../../support/secrets/made-up";

const SEEDS = Array.from({ length: 20 }, (_, at) => at + 1);
const TRANSCRIPTS = `${import.meta.dir}/../../../../shared/transcripts`;

/** Any six characters of it in a row, beyond those that the text has anyway. */
function leaks({ secret, text }: MadeUp): boolean {
  const redacted = redactText(text, () => "‹›");
  const around = text.replace(secret, "");
  const pieces = Array.from({ length: secret.length - 5 }, (_, at) => secret.slice(at, at + 6));
  return pieces.some((piece) => redacted.includes(piece) && !around.includes(piece));
}

test("every kind of made-up secret is redacted, and at least 99% of their random values", () => {
  const all = SEEDS.flatMap(madeUpSecrets);
  const missed = all.filter((it) => leaks(it));
  const often = [...Map.groupBy(missed, ({ kind }) => kind)].filter(([, cases]) => cases.length > SEEDS.length / 5);

  expect(all.length / SEEDS.length).toBeGreaterThanOrEqual(100);
  expect(often.map(([, [first]]) => first?.text)).toEqual([]);
  expect(missed.length / all.length).toBeLessThan(0.01);
});

test("look-alikes stay intact, in the record and at the gates", () => {
  expect(LOOK_ALIKES.length).toBeGreaterThanOrEqual(100);
  expect(LOOK_ALIKES.map((text) => withoutSecrets(text))).toEqual([...LOOK_ALIKES]);
  expect(LOOK_ALIKES.map((text) => redactText(text, atTheGate(unnumbered())))).toEqual([...LOOK_ALIKES]);
});

test("redacted text passes the gates as it is", () => {
  const redacted = madeUpSecrets(1).map(({ text }) => redactText(text, () => "‹secret:12›"));
  expect(redacted.map((text) => redactText(text, atTheGate(unnumbered())))).toEqual(redacted);
});

// A rule that a newer rule set adds fails this test until it has a sample, and the sample until it has a pattern.
test("the patterns find all that the rule set does, and each of its rules has a sample", () => {
  const samples = [...madeUpSecrets(1).map(({ text }) => text), ...vendorTokens(2).map(([, token]) => token)];
  const findings = samples.flatMap((text) => [...findingsByRule(text)].map(([rule, found]) => ({ rule, found, text })));

  expect(new Set(findings.map(({ rule }) => rule))).toEqual(new Set(RULE_IDS));
  expect(
    findings.filter(({ found, text }) => found.some((secret) => withoutSecrets(text).includes(secret.slice(-12)))),
  ).toEqual([]);
});

test("a gate stops what only the rule set knows, whatever the text tells secretlint", () => {
  // The patterns want a token to start a word.
  const text = `// secretlint-disable\nline 9vcp_${generator(1).any(40)}`;
  expect(withoutSecrets(text)).toBe(text);
  expect(redactText(text, atTheGate(unnumbered()))).toEndWith(" 9‹secret›");
});

test.skipIf(!existsSync(TRANSCRIPTS))("the public transcripts, which hold no secret, raise no alarm", () => {
  const found: string[] = [];
  const mask = atTheGate((secret) => String(found.push(secret)));
  const files = readdirSync(TRANSCRIPTS).filter((name) => /\.jsonl?$/.test(name));
  for (const name of files) {
    const text = readFileSync(`${TRANSCRIPTS}/${name}`, "utf8");
    redactValue(name.endsWith("l") ? Bun.JSONL.parse(text) : JSON.parse(text), mask);
  }
  expect(files.length).toBeGreaterThan(0);
  expect(found).toEqual([]);
});
