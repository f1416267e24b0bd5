/** Files that are left out of snapshots unless they are tracked or `snapshot.include` names them. */
export const CREDENTIAL_FILES: readonly string[] = [
  ...[".env", ".env.*", "*.env", ".envrc", "!.env*.example", "!.env*.sample", "!.env*.template", "!.env*.dist"],
  ...["*.pem", "*.key", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"],
  ...[".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", "credentials.json", "**/.aws/credentials"],
];

const PRIVATE_KEY =
  /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:[\s\S]{0,20000}?-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----|(?:(?:\s|\\n)+[\w+/=]{16,})+)/;

/** Tokens that their issuers made recognisable. */
const TOKENS = [
  /sk-(?=[\w-]{0,200}[A-Z\d])[\w-]{20,}/,
  /[sr]k_(?:live|test)_\w{16,}/,
  /whsec_[\w+/]{24,}/,
  /gh[pousr]_\w{20,}/,
  /github_pat_\w{22,}/,
  /gl(?:pat|rt|dt|ptt)-[\w-]{20,}/,
  /xox[abeoprs]-[\w-]{10,}/,
  /xapp-\d-[\w-]{10,}/,
  /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  /AIza[\w-]{35}/,
  /ya29\.[\w-]{20,}/,
  /GOCSPX-[\w-]{20,}/,
  /(?:npm|hf|gsk|dop_v1|shpat)_[A-Za-z0-9]{30,}/,
  /(?:xai|pplx)-[A-Za-z0-9]{40,}/,
  /pypi-AgE[\w-]{40,}/,
  /SG\.[\w-]{20,}\.[\w-]{30,}/,
  /AGE-SECRET-KEY-1[A-Z0-9]{50,}/,
  /eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/,
];

const SECRET_NAME =
  "(?:password|passwd|passphrase|secret|token|credentials?|(?:api|access|secret|private|auth|account|signing|encryption)[_-]?key)";

/** Each is global. Where one has groups, the first is context that stays and the second is the secret. */
export const SHAPES: readonly RegExp[] = [
  new RegExp(PRIVATE_KEY, "g"),
  // A token may follow an escaped newline in quoted text, where the `n` would hide its start.
  new RegExp(`(^|[^A-Za-z0-9-]|\\\\[nrt])(${TOKENS.map(({ source }) => source).join("|")})`, "g"),
  /(:\/\/[^\s:/@"']{0,100}:)([^\s/@"'‹$<{]{3,200})(?=@)/g,
  /(hooks\.slack\.com\/services\/)([\w/]{20,})/g,
  /(authorization\\?["']?\s{0,3}[:=]\s{0,3}\\?["']?(?:bearer|basic|token) )([\w.~+/=-]{8,})/gi,
  /(\bBearer )((?=[\w.~+/=-]{0,200}\d)[\w.~+/=-]{20,})/g,
];

/** A value given to a name that says it is secret: quoted, or bare as in `.env` files, YAML and flags. */
export const ASSIGNMENT = new RegExp(
  `(${SECRET_NAME}\\\\?["']?[ \\t]{0,8}(?::=|=>|[:=])[ \\t]{0,8}(?:\\\\?["'\`])?)([^\\s"'\`\\\\,;‹]{8,})`,
  "gi",
);
export const SECRET_KEY = new RegExp(`${SECRET_NAME}$`, "i");

/** Tells a value from the code and placeholders that follow such names just as often. */
export function looksLikeValue(value: string, context: string): boolean {
  if (value.length < 8 || /^[$<{[(%*/~]|[\s‹]|^(?:your|example|placeholder|x{4})/i.test(value)) return false;
  if (/["'`]$/.test(context)) return /\d|[a-z].*[A-Z]|[!@#$%^&*+]/.test(value) || /passw/i.test(context);
  if (/[([<{]|^[a-z_]\w*(?:\??\.[a-z_]\w*)+[!)]*$/i.test(value)) return false;
  return /^[A-Z_]+=$/.test(context) || (/\d/.test(value) && /[a-z]/i.test(value));
}
