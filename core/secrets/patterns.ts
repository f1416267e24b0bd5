/** Files that are left out of snapshots unless they are tracked or `snapshot.include` names them. */
export const CREDENTIAL_FILES: readonly string[] = [
  ".env",
  ".env.*",
  "*.env",
  ".envrc",
  "!.env*.example",
  "!.env*.sample",
  "!.env*.template",
  "!.env*.dist",
  "*.pem",
  "*.key",
  "*.p12",
  "*.pfx",
  "*.ppk",
  "*.jks",
  "*.keystore",
  "id_rsa",
  "id_dsa",
  "id_ecdsa",
  "id_ed25519",
  ".netrc",
  ".npmrc",
  ".pypirc",
  ".pgpass",
  ".git-credentials",
  "credentials.json",
  "**/.aws/credentials",
];

export interface SecretPattern {
  /** Every match holds one of these words, ignoring case. The pattern is not tried on a text that holds none. */
  cues: readonly string[];
  pattern: RegExp;
}

const withCues = (cues: string, pattern: RegExp): SecretPattern => ({ cues: cues.split(" "), pattern });

const keyEdge = (edge: string) => `-----${edge} [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----`;
/** Single dashes occur in an encrypted key's headers. */
const KEY_BODY = /[^-]{0,20000}(?:-[^-]{1,20000}){0,12}/;
const CUT_KEY_BODY = /(?:(?:\s|\\[nr]){1,40}[\w+/=]{16,})+/;
const PRIVATE_KEY = `${keyEdge("BEGIN")}(?:${KEY_BODY.source}${keyEdge("END")}|${CUT_KEY_BODY.source})`;

/** Tokens that their issuers made recognisable. None may scan far and then fail, or matching turns quadratic. */
const TOKENS: readonly SecretPattern[] = [
  withCues("sk-", /sk-(?=[\w-]{0,40}[A-Z\d])[\w-]{20,}/),
  withCues("k_live k_test", /[sr]k_(?:live|test)_\w{16,}/),
  withCues("whsec", /whsec_[\w+/]{24,}/),
  withCues("ghp_ gho_ ghu_ ghs_ ghr_", /gh[pousr]_\w{20,}/),
  withCues("_pat_", /github_pat_\w{22,}/),
  withCues("glpat glrt gldt glptt", /gl(?:pat|rt|dt|ptt)-[\w-]{20,}(?:\.\w\w\.\w{9})?/),
  withCues("xox", /xox[abeoprs]-[\w-]{10,}/),
  withCues("xapp", /xapp-\d-[\w-]{10,}/),
  withCues("AKIA ASIA", /(?:AKIA|ASIA)[A-Z0-9]{16}\b/),
  withCues("AIza", /AIza[\w-]{35}/),
  withCues("ya29", /ya29\.(?:\w\.)?[\w-]{20,}/),
  withCues("GOCSPX", /GOCSPX-[\w-]{20,}/),
  withCues("npm_ hf_ gsk_ dop_ shpat n_api sbp_", /(?:npm|hf|gsk|dop_v1|shpat|lin_api|sbp)_[A-Za-z0-9]{30,}/),
  withCues("xai- pplx", /(?:xai|pplx)-[A-Za-z0-9]{40,}/),
  withCues("dckr", /dckr_pat_[\w-]{24,}/),
  withCues("hvs. hvb.", /hv[sb]\.(?=[\w-]{0,40}\d)[\w-]{24,}/),
  withCues("pypi", /pypi-AgE[\w-]{40,}/),
  withCues("SG.", /SG\.[\w-]{20,30}\.[\w-]{30,}/),
  withCues("KEY-1", /AGE-SECRET-KEY-1[A-Z0-9]{50,}/),
  withCues("eyJ", /eyJ[A-Za-z0-9]{8,}(?:[_-][A-Za-z0-9]+){0,4}\.eyJ[\w-]{8,}\.[\w-]{8,}/),
];

const KEY_KINDS = "api|access|secret|private|auth|account|signing|encryption|master";
const SECRET_NAME = `(?:password|passwd|passphrase|secret|token|credentials?|(?:${KEY_KINDS})[_-]?key(?:_base)?)`;
/** A token starts a word, or follows an escape that ends in a letter or digit: `\n`, `%3D`, a terminal's colour. */
const BEFORE_TOKEN = /^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{2}|\[[\d;]{0,20}m/;

/** Each pattern has the `g` flag. If it has groups, the first is context that stays and the second is the secret. */
export const SECRET_PATTERNS: readonly SecretPattern[] = [
  withCues("BEGIN", new RegExp(PRIVATE_KEY, "g")),
  {
    cues: TOKENS.flatMap(({ cues }) => cues),
    pattern: new RegExp(`(${BEFORE_TOKEN.source})(${TOKENS.map(({ pattern }) => pattern.source).join("|")})`, "g"),
  },
  withCues("://", /(:\/\/[^\s:/@"']{0,100}:)([^\s/@"'‹$<{]{3,200})(?=@)/g),
  withCues("curl", /(\bcurl [^\n]{0,200}?(?:-u|--user) ["']?[\w.@-]{1,100}:)([^\s"'‹$<{]{3,200})/g),
  withCues("slack", /(hooks\.slack\.com\/services\/)([\w/]{20,})/g),
  withCues("rization", /(authorization\\?["']?\s{0,3}[:=]\s{0,3}\\?["']?(?:bearer|basic|token) )([\w.~+/=-]{8,})/gi),
  withCues("Bearer", /(\bBearer )((?=[\w.~+/=-]{0,200}\d)[\w.~+/=-]{20,})/g),
];

/** What stands between a name and its value, such as `=`, `": `, ` := ` or `: string = `. */
const ASSIGNS = /\\?["']?(?:: ?str(?:ing)?)?[ \t]{0,8}(?::=|=>|[:=])[ \t]{0,8}/;
const QUOTE = /(?:\\?["'`])?/;
const VALUE = /[^\s"'`\\,;‹]{8,}/;
/** Such as `getToken(`, `tokens[0]` or `config.auth.token`. */
const CODE = /[([<{]|^[a-z_]\w*(?:\??\.[a-z_]\w*)+[!)]*$/i;
/** Such as `base64Token` or `Uint8Array`. */
const IDENTIFIER = /^[A-Za-z][a-z]{1,20}(?:\d{0,3}[A-Z][a-z]{2,20}){1,6}$/;

/**
 * A value given to a name that says it is secret: quoted, or bare as in `.env` files, YAML and flags. Our own
 * `‹secret:N›` does not match, so that redacting twice changes nothing.
 */
export const ASSIGNMENT = new RegExp(
  `(?<!‹)((?:${SECRET_NAME}${ASSIGNS.source}|--(?:[a-z]{1,12}-)?${SECRET_NAME} )${QUOTE.source})(${VALUE.source})`,
  "gi",
);
export const ASSIGNMENT_CUES: readonly string[] = [
  "passw",
  "phrase",
  "secret",
  "token",
  "dential",
  "_key",
  "-key",
  ...KEY_KINDS.split("|").map((kind) => `${kind.at(-1)}key`),
];
export const SECRET_KEY = new RegExp(`${SECRET_NAME}$`, "i");

/** False for the code and placeholders that often follow a secret's name: `token = readToken()`, `password: $PASS`. */
export function looksLikeValue(value: string, context: string): boolean {
  if (value.length < 8 || /^[$<{[(%*/~]|[\s‹]|^(?:your|example|placeholder|x{4}|password$)/i.test(value)) return false;
  if (/^[A-Z_]+=$/.test(context)) return !CODE.test(value);
  // A password may well look like an identifier, as `correctHorseBattery` does.
  const isPassword = /passw|passphrase/i.test(context);
  if (IDENTIFIER.test(value) && !isPassword) return false;
  if (/["'`]$/.test(context)) return /\d|[a-z].*[A-Z]|[!@#$%^&*+]/.test(value) || isPassword;
  return !CODE.test(value) && /\d/.test(value) && /[a-z]/i.test(value);
}
