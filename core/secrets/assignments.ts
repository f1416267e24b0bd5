/** Values given to a name that says they are secret, in whatever syntax. Code that only names a secret stays. */
import type { Finder } from "./mask";
import { NAME_CUES, type SecretName, secretName } from "./names";
import { isCommon, isPlaceholder, isWordy } from "./words";

/**
 * How a value stands beside its name. `quoted` and `bare` follow `=` or `:`, and `variable` is either after `NAME=`.
 * `near` only comes next, as an argument or the next word does, and so is often something else.
 */
export type Setting = "variable" | "quoted" | "bare" | "near";

const QUOTE = /\\{0,3}["'`]/.source;
const GAP = /[ \t]{0,24}/.source;
/** `=`, `": `, `'] = `, ` := `, ` => `, `: string = `, and the ` || ` before a default. */
const ASSIGNS = `(?:${QUOTE})?\\]?(?::? ?&?[Ss]tr(?:ing)?(?= ?=))?${GAP}(?::=|=>|\\?=|===?|:|=|(?:\\|\\||\\?\\?)(?= ?${QUOTE}))`;
/** `<password>`, `name="password" value=`, `<key>…</key><string>`, and a `value:` on the line after a `name:`. */
const LEADS_TO_VALUE = `"?>|(?:${QUOTE})?(?:,| \\{)?(?:\\s|\\\\n){1,40}(?:${QUOTE})?(?:value|default)(?:${QUOTE})?${GAP}[:=]|</key>\\s{0,40}<string>`;
/** `define('NAME', `, `setPassword(`, `--password `, `the password is `. */
const COMES_NEAR = `${QUOTE},(?=${GAP}${QUOTE})|\\((?=${QUOTE})|(?: is:?)?(?=[ \\t])`;

/** From a name's telling word to the start of its value. */
const NAME_AND_LINK = new RegExp(
  `(?<!‹)(?:${NAME_CUES.join("|")})[\\w-]{0,40}(?![\\w-])(?=(?<link>(?:(?<assigns>${ASSIGNS}|${LEADS_TO_VALUE})|${COMES_NEAR})${GAP}))`,
  "gi",
);
const LONGEST_NAME = 64;
const QUOTED = /(?:[bruf@]?)(\\{0,3}["'`])((?:(?!\1)[^\n\\]|(?!\1)\\.){1,4000})\1/y;
/** It ends at a line end that is written as an escape, too. */
const BARE = /(?:[^\s"'`\\‹]|\\(?![nrt"'\\\s])){1,4000}/y;
/** Where the next setting of a query, a connection string or an element begins. */
const NEXT_SETTING = /[;&,](?=[\w.-]{1,30}[=:]|[A-Z][a-z]+$)|<\/|\)\]/;
/** A rejected value of this length is not searched for further names, so that the cost stays linear. */
const LONG_VALUE = 200;

/** Code without spaces has operators, or several brackets. */
const MINIFIED = /^!\d|&&|\|\||=>|>>|[()[\]{}].*[()[\]{}]|^\w{1,4}[,}]/;

/** Such as `getToken(`, `tokens[0]`, `config.auth.token` or `&secret`. */
function isCode(value: string): boolean {
  const [, start, follower] = /^[&*!@(]{0,2}([a-z_$][\w$]*)(\??\.|->|::|[([<{]|!?$)/i.exec(value) ?? [];
  if (start === undefined || follower === "") return false;
  const isChain = /^[\w$]+(?:(?:\??\.|->|::)[\w$]+)+/.exec(value)?.[0];
  return isWordy(isChain ?? start) || /^[a-z_]{1,4}$/.test(start);
}

/** A path, an address, a number, a date or a piece of a pattern. */
function isOtherKind(value: string): boolean {
  if (
    /^[a-z][a-z\d+]*:\/\/|^arn:|^[\d.,:_TZ+-]+[a-z]{0,2}$|^0x(?:[\da-f]{1,16}|[\da-f]{40})$|^--[a-z]|^[\^/(].*[\\[]|^[\w.+-]+@[a-z\d-]+\.[a-z.]+$/i.test(
      value,
    )
  )
    return true;
  return /^(?:[.~]{0,2}\/|[A-Z]:\\)/.test(value) && (isWordy(value) || /\.\w{2,4}$/.test(value));
}

export function isSecretValue(value: string, { secrecy, isLast }: SecretName, setting: Setting): boolean {
  const isPassword = secrecy === "password";
  const shortest = secrecy === "maybe" ? 16 : isPassword && /\d/.test(value) && setting !== "near" ? 6 : 8;
  if (value.length < shortest || isPlaceholder(value) || isCommon(value)) return false;
  if (setting === "variable" && isLast && secrecy !== "maybe" && /^\d{12,}$/.test(value)) return true;
  if (isOtherKind(value)) return false;
  // A label, a message or a field's name.
  const repeatsName = /passw|secret|token/i.test(value) && isWordy(value) && !/\d\d|[!@#]|^[A-Z].*\d$/.test(value);
  if (/\s/.test(value)) return isPassword && isLast && setting === "variable" && !repeatsName && !/^\W/.test(value);
  if (setting !== "quoted" && isCode(value)) return false;
  if (secrecy === "maybe" && !/^[\w+/=:.~-]+$/.test(value)) return false;
  if ((setting === "bare" || setting === "near") && MINIFIED.test(value)) return false;
  if (!isWordy(value)) return setting === "variable" || setting === "quoted" || /\d|[a-z][A-Z].*[a-z][A-Z]/.test(value);
  if (secrecy === "maybe" || !isLast || /^[A-Z]+(?:_[A-Z\d]+)+$/.test(value)) return false;
  if (setting === "variable") return true;
  if (repeatsName || /\$\{|^[+.,)]/.test(value)) return false;
  if (!isPassword) return setting === "quoted" && value.length >= 16 && /^[a-z-]+-\d+$/.test(value);
  return setting === "quoted" || (setting === "bare" && /\d/.test(value));
}

function nameEndingAt(text: string, cue: number, end: number): string {
  let start = cue;
  while (start > 0 && cue - start < LONGEST_NAME && /[\w.-]/.test(text.charAt(start - 1))) start--;
  // The `n` of a line end that is written as an escape.
  return text.slice(text.charAt(start - 1) === "\\" ? start + 1 : start, end);
}

function valueAt(text: string, at: number): { value: string; start: number; isQuoted: boolean } | undefined {
  QUOTED.lastIndex = at;
  const [whole, quote, inside] = QUOTED.exec(text) ?? [];
  if (whole && quote && inside)
    return { value: inside, start: at + whole.length - quote.length - inside.length, isQuoted: true };
  // Output may be cut before the closing quote.
  BARE.lastIndex = /["']/.test(text.charAt(at)) ? at + 1 : at;
  const start = BARE.lastIndex;
  const [run] = BARE.exec(text) ?? [];
  const value = run?.split(NEXT_SETTING, 1)[0]?.replace(/[,;.:)\]}]{1,8}$/, "");
  return value ? { value, start, isQuoted: false } : undefined;
}

function settingOf(name: string, assigns: string | undefined, isQuoted: boolean): Setting {
  if (assigns === "=" && /^[A-Z][A-Z\d_]*$/.test(name)) return "variable";
  const isFlag = name.startsWith("--");
  if (assigns === undefined && !isFlag) return "near";
  return isQuoted && (!isFlag || assigns) ? "quoted" : "bare";
}

export const redactAssignments: Finder = (text, mask) => {
  let result = "";
  let done = 0;
  NAME_AND_LINK.lastIndex = 0;
  for (let match = NAME_AND_LINK.exec(text); match; match = NAME_AND_LINK.exec(text)) {
    const { link = "", assigns } = match.groups ?? {};
    const end = NAME_AND_LINK.lastIndex;
    const found = valueAt(text, end + link.length);
    if (!found || found.value.length < 6) continue;
    const { value, start, isQuoted } = found;
    const name = nameEndingAt(text, match.index, end);
    const named = secretName(name);
    const isSecret = named && isSecretValue(value, named, settingOf(name, assigns, isQuoted));
    if (isSecret) {
      result += text.slice(done, start) + mask(value);
      done = start + value.length;
    }
    if (isSecret || (value.length > LONG_VALUE && !isQuoted)) NAME_AND_LINK.lastIndex = start + value.length;
  }
  return done === 0 ? text : result + text.slice(done);
};
