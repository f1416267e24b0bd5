/** Secrets that are known by their shape, or by the syntax around them. */
import { redactAssignments } from "./assignments";
import type { Finder } from "./mask";
import { NAME_CUES } from "./names";
import { redactPrivateKeys } from "./private-keys";
import { TOKENS, TOKENS_WITH_COMMON_CUES, type Token } from "./tokens";
import { isCommon, isPlaceholder, isWordy } from "./words";

export interface SecretPattern {
  /** Every match holds one of these words, ignoring case. The pattern is not tried on a text that holds none. */
  cues: readonly string[];
  redact: Finder;
}

/** A pattern has the `g` flag. Its first group is context that stays, and its second the secret. */
type Rule = [pattern: RegExp, isSecret?: (value: string) => boolean];

function byRules(cues: string, ...rules: Rule[]): SecretPattern {
  const redact: Finder = (text, mask) =>
    rules.reduce(
      (result, [pattern, isSecret = isNoPlaceholder]) =>
        result.replace(pattern, (whole, context: string, secret: string) =>
          isSecret(secret) ? context + mask(secret) : whole,
        ),
      text,
    );
  return { cues: cues.split(" "), redact };
}

function isNoPlaceholder(value: string): boolean {
  return !isPlaceholder(value) && !isCommon(value);
}

function isRandom(value: string): boolean {
  return !isPlaceholder(value) && !isWordy(value);
}

/** A token starts a word, or follows an escape that ends in a letter or digit: `\n`, `%3D`, a terminal's colour. */
const BEFORE_TOKEN = /^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{2}|\[[\d;]{0,20}m/;

function byIssuers(tokens: readonly Token[], isSecret: (token: string) => boolean): SecretPattern {
  const any = tokens.map(([, pattern]) => pattern.source).join("|");
  return byRules(tokens.map(([cues]) => cues).join(" "), [
    new RegExp(`(${BEFORE_TOKEN.source})(${any})`, "g"),
    isSecret,
  ]);
}

/** What follows `host:` is a port and a path, as in `http://localhost:3000/users/@me`. */
function isUrlPassword(value: string): boolean {
  return isNoPlaceholder(value) && !/^\d{1,5}[/?#]|^[{<]/.test(value);
}

const COOKIE = /(=)([\w%.+/:|~-]{16,}={0,2})/g;

/** Each long random value in a cookie header. */
const redactCookies: Finder = (text, mask) =>
  text.replace(/(?:cookie\\?["']?:|--cookie) ?[^\n]{1,8000}/gi, (header) =>
    header.replace(COOKIE, (whole, sign: string, value: string) => (isRandom(value) ? sign + mask(value) : whole)),
  );

const HEADERS = byRules(
  "rization Bearer cookie",
  [
    /(authorization\\?["']?\]?\s{0,3}[:=,]\s{0,3}\\?["']?(?:bearer|basic|token|bot|apikey|key) )([\w.~+/=:-]{8,})/gi,
    (value) => isNoPlaceholder(value) && (/\d/.test(value) || !isWordy(value)),
  ],
  [/(authorization\\?["']?\s{0,3}[:=]\s{0,3}\\?["']?)([\w.~+/=-]{20,})/gi, isRandom],
  [/(\bBearer )([\w.~+/=-]{20,})/g, isRandom],
);

/** There is room for eight. None may scan far and then fail, or matching turns quadratic. */
export const SECRET_PATTERNS: readonly SecretPattern[] = [
  { cues: ["E KEY", "-Lines"], redact: redactPrivateKeys },
  byIssuers(TOKENS, (token) => !/x{12}|EXAMPLE/i.test(token)),
  byIssuers(TOKENS_WITH_COMMON_CUES, isRandom),
  byRules(
    "://",
    [/(:\/\/[^\s:/@"'‹]{0,100}:)([^\s"'‹`]{3,200}?)(?=@[\w.[\]${}-]{1,200}(?![\w.[\]${}@-]))/g, isUrlPassword],
    [/(:\/\/)([\w-]{24,200})(?=:?@)/g, isRandom],
    [
      /(hooks\.slack\.com\/(?:services|workflows|triggers)\/|discord(?:app)?\.com\/api\/webhooks\/\d{1,24}\/|\/IncomingWebhook\/|api\.telegram\.org\/bot)([\w/:-]{20,})/g,
      isRandom,
    ],
  ),
  byRules("sig= ture= key= sid= ssid onid sion= appid", [
    /([?&](?:amp;)?(?:sig|signature|x-(?:amz|goog)-signature|key|appid)=|\b(?:(?:j|php)?sess(?:ion)?_?id|sid|_?session)=)([\w%.+/~-]{16,}={0,2})/gi,
    isRandom,
  ]),
  byRules(
    "curl mysql maria mongo sshpass redis login ntified @tcp thin: uth= Auth( -Secure --body .sign",
    [/(\b[\w-]{1,100}:)([^\s"'‹›@]{3,200})(?=@tcp\()/g],
    [/(:thin:\w{1,100}\/)([^\s"'‹@]{3,200})(?=@)/g],
    [/((?:\bauth=|BasicAuth|\.login)\(["'][^"'\n]{1,100}["'], ?["'])([^\s"'‹]{6,200})/g, isRandom],
    [/(\bjwt\.sign\([^"'\n]{1,200}, ?["'])([^\s"'‹]{8,200})/g, isRandom],
    [/(\bConvertTo-SecureString (?:-String )?["'])([^\s"'‹]{6,200})/g],
    [/(\bgh secret set \w{1,100} --body ["']?)([^\s"'‹]{6,200})/g],
    [/(\becho ["']?)([^\s"'‹]{6,200})(?=["']? ?\|[^\n|]{1,200}--password-stdin)/g],
    [/(\bcurl [^\n]{0,200}?(?:-u|--user) ?["']?[\w.@+-]{1,100}:)([^\s"'‹]{3,200})/g],
    [/(\b(?:mysql|mariadb)[\w-]{0,8} (?:[^\n|;&]{0,200}? )?-p["']?)([^\s"'‹]{4,200})/g],
    [
      /(\b(?:sshpass|mongo(?:sh|dump|restore)?|(?:docker|podman|az|oc|registry) login) (?:[^\n|;&]{0,200}? )??-p ?["']?)([^\s"'‹]{6,200})/g,
      (value) => isNoPlaceholder(value) && !/^[\d.:]+$/.test(value),
    ],
    [/(\bredis-cli (?:[^\n|;&]{0,200}? )?-a ["']?)([^\s"'‹]{6,200})/g],
    [
      /(\blogin[ \t]{1,8}\S{1,100}\s{1,24}password[ \t]{1,8})([^\s"'‹]{6,200})/g,
      (value) => isNoPlaceholder(value) && /[^a-z.,]/i.test(value),
    ],
    [/(\bidentified (?:with \w{1,40} )?by \\?["'])([^\s"'‹\\]{4,200})/gi],
  ),
  { cues: HEADERS.cues, redact: (text, mask) => redactCookies(HEADERS.redact(text, mask), mask) },
  { cues: NAME_CUES, redact: redactAssignments },
];
