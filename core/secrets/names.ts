/** What a variable's or field's name says about its value. */
import { wordsIn } from "./words";

/**
 * `password`: the value may be anything, words too. `secret`: it is a key or token. `maybe`: it is one only if it is
 * long and random.
 */
export type Secrecy = "password" | "secret" | "maybe";

export interface SecretName {
  secrecy: Secrecy;
  /** Nothing follows the telling word, as in `JWT_SECRET` but not `JWT_SECRET_PROD`. */
  isLast: boolean;
}

/** Every secret name holds one of these. */
export const NAME_CUES: readonly string[] = [
  "pass",
  "pwd",
  "_pw",
  "psw",
  "psk",
  "secret",
  "token",
  "cred",
  "key",
  "auth",
  "salt",
  "pepper",
];

const list = (words: string) => new Set(words.split(/\s+/));

const KINDS_OF_KEY = list(`api access secret private priv auth account signing encryption master app application license
  client session hmac jwt service admin shared subscription deploy cookie crypto aes consumer role webhook write`);

/** Before `key` or `token`, these make it no secret. */
const PUBLIC_KINDS = list("public pub publishable site anon");

/** So do these in code. In the name of an environment variable, such as `STORAGE_KEY`, they do not. */
const HARMLESS_KINDS = list(`cache primary foreign sort partition idempotency object row storage translation host page
  next continuation cancel cancellation sync color design theme`);

/** After the telling word, these say that the value is about a secret, and not the secret. */
const ABOUT = list(`id ids name names url uri path file dir type kind length len size count limit max min ttl expiry
  expires expiration lifetime timeout field label hint placeholder prompt message error text title header prefix suffix
  pattern regex policy arn ref env var endpoint provider strategy format version address contract algorithm alg mode
  method location source store manager input class selector usage used budget at date time fingerprint sha checksum
  domain host user username email enabled required rounds reset index code`);

function secrecyOf(word: string, before: string, isVariable: boolean): Secrecy | undefined {
  if (/(?:password|passwd|passphrase|requirepass)$|^(?:pass|pwd|pw|pswd?|psk)$|^(?:db|store|key|smtp)pass$/.test(word))
    return word.length > 4 || before ? "password" : "secret";
  if (word.endsWith("secret")) return "secret";
  if (PUBLIC_KINDS.has(before)) return undefined;
  if (HARMLESS_KINDS.has(before)) return isVariable && /^(?:key|token)$/.test(word) ? "maybe" : undefined;
  if (/token$|^(?:credentials?|creds)$/.test(word)) return "secret";
  if (word.endsWith("key") && KINDS_OF_KEY.has(word.slice(0, -3) || before)) return "secret";
  return (word === "key" && before) || /^(?:auth|salt|pepper)$/.test(word) ? "maybe" : undefined;
}

export function secretName(name: string): SecretName | undefined {
  const words = wordsIn(name).map((word) => word.toLowerCase());
  for (let at = words.length - 1; at >= 0; at--) {
    const word = words[at] ?? "";
    const secrecy = secrecyOf(word, words[at - 1] ?? "", name === name.toUpperCase());
    if (secrecy) return { secrecy, isLast: at === words.length - 1 };
    if (ABOUT.has(word)) return undefined;
  }
  return undefined;
}
