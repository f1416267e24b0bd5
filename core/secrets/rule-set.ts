/**
 * secretlint's recommended rules, which others keep up to date. They take too long to load and to run for a hook, and
 * guard the gates where data leaves. Each rule is called directly: secretlint's own runner is asynchronous, and obeys
 * `secretlint-disable` comments, which recorded text must not be able to give.
 */
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";
import { knownValues } from "./known-values";
import { type Finder, type Mask, maskWith } from "./mask";
import { isPlaceholder } from "./words";

/** These report a whole address or file, whatever its password is, even a marker. `patterns.ts` takes the password. */
const PASSED_OVER = /filter-comments|basicauth|database-connection-string|gcp/;
/** No rule matches less. */
const SHORTEST = 12;

let found: string[] = [];
let content = "";

/** A rule's message names what it found, more exactly than its range does. */
const context = {
  sharedOptions: {},
  createTranslator:
    () =>
    (_id: string, data: object = {}) => ({ data }),
  report({ message, range: [start, end] }: { message: { data: object }; range: [number, number] }) {
    const named = Object.values(message.data).filter(
      (it) => typeof it === "string" && it.length >= SHORTEST && content.includes(it, start),
    );
    found.push(named[0] ?? content.slice(start, end));
  },
} as unknown as SecretLintRuleContext;

export const RULE_IDS: readonly string[] = rules.map(({ meta }) => meta.id).filter((id) => !PASSED_OVER.test(id));

const scanners = rules
  .filter(({ meta }) => RULE_IDS.includes(meta.id))
  .map((rule) => [rule.meta.id, rule.create(context, {})] as const);

/** What each rule finds, by its id. */
export function findingsByRule(text: string): Map<string, string[]> {
  content = text;
  const source = { content, filePath: "text", ext: "", contentType: "text" } as SecretLintSourceCode;
  const findings = new Map<string, string[]>();
  for (const [id, scanner] of scanners) {
    found = [];
    scanner.file?.(source);
    if (found.length > 0) findings.set(id, found);
  }
  content = "";
  return findings;
}

const byRuleSet: Finder = (text, mask) => {
  if (text.length < SHORTEST) return text;
  const secrets = new Set([...findingsByRule(text).values()].flat().filter((secret) => !isPlaceholder(secret)));
  return secrets.size > 0 ? knownValues(secrets)(text, mask) : text;
};

/** The same mask, for text that leaves this machine. */
export function atTheGate(mask: Mask): Mask {
  return maskWith([...(mask.finders ?? []), byRuleSet], mask);
}
