/** The secrets in a credential file. Its settings that are plainly none, such as a port or a region, are passed over. */
import { unescape as percentDecoded } from "node:querystring";
import { visibleText } from "./known-values";
import { type SecretName, secretName } from "./names";
import { redactText } from "./redact";
import { isCommon, isPlaceholder, isWordy, wordsIn } from "./words";

const SHORTEST = 8;
/** For a value with a password's name that is not just letters. */
const SHORTEST_PASSWORD = 6;
/** For words under a name that says nothing. */
const SHORTEST_PHRASE = 16;
/** A line of a value that has several is a secret by itself from this length. */
const SHORTEST_LINE = 16;

/** A name with one of these words is a plain setting, unless it is a secret's name too. */
const SETTINGS = new Set(
  `name names host hostname hosts region zone env environment port model level path dir folder file bucket user username
  login version locale lang language tz timezone public publishable domain email mail from sender driver connection
  adapter title description mode type format provider project database db schema table queue channel topic prefix
  origin origins cors flags features options opts image tag branch id arn cluster namespace context scope scopes
  audience issuer stage theme currency cron schedule registry machine lineage ami commit sha revision`.split(/\s+/),
);

/** `NAME=value`, `name: value`, `"name": "value"`, with or without `export`. A quoted value may have several lines. */
const SETTING =
  /(?:^[ \t]*(?:[#;-][ \t]*)?(?:export[ \t]+)?|[{,][ \t]*(?=")|:(?=_))["']?([\w.-]{1,100})["']?[ \t]*[:=][ \t]*(?:"((?:[^"\\]|\\.){0,20000})"|'([^']{0,20000})'|`([^`]{0,20000})`|([^\s{[].*))/gm;
/** The passwords of `.netrc`, `.pgpass` and `.htpasswd`. */
const PASSWORDS = /\bpassword[ \t]+(\S+)|^(?:[^\s:=]+:){4}(\S+)$|^[\w.@-]+:([${]\S+)$/gm;

function unescaped(text: string): string {
  return text.replace(/\\(["\\/$nr])/g, (_, letter: string) => ({ n: "\n", r: "" })[letter] ?? letter);
}

/** A path, a host, an address, a number, a version or a list of words. */
function isPlain(value: string): boolean {
  if (/^[\d.,:_ TZ+-]+[a-z]{0,3}$/i.test(value) && value.replace(/\D/g, "").length < 16) return true;
  if (/^(?:[\w.+-]+@)?(?:[a-z\d-]+\.)+[a-z]{2,}(?::\d+)?$|^localhost:\d+$/.test(value)) return true;
  return /^(?:[.~]{0,2}\/|[A-Z]:\\|--)|,/.test(value) && isWordy(value);
}

/** Of an address, only its password and its long random parts are secret. */
function secretsInUrl(url: string): string[] {
  const password = /^[^/]*\/\/[^/:@]*:(.+)@/.exec(url)?.[1] ?? "";
  const passwords = [password, percentDecoded(password)].filter((it) => isSecret("password", it));
  const parts = url.replace(/^([^/]*\/\/(?:[^/@]*@)?)[^/?]*/, "$1").match(/[\w%+-]{16,}/g) ?? [];
  return [...passwords, ...parts.filter((part) => !isWordy(part))];
}

/** Such as a model's, an image's or a platform's: `node:20-bookworm-slim`, `text-embedding-3-small`. */
function isProductName(value: string): boolean {
  const pieces = value.split(/[-_.:/ ]/);
  const isPhrase = /^(?:[A-Za-z]+[-_ ]){2,}[A-Za-z\d]+$/.test(value);
  return !isPhrase && pieces.length > 1 && pieces.every((piece) => /^(?:[a-z]+|[a-z\d]{0,4}|\d+)$/.test(piece));
}

function isNamedSecret(value: string, { secrecy, isLast }: SecretName): boolean {
  if (secrecy === "password" && isLast) return !isPlain(value) || /^\d{8,}$|^[a-z]+(?:\.[a-z]+){2,}$/.test(value);
  return !isPlain(value) || (secrecy === "secret" && isLast && /^\d{12,}$/.test(value));
}

function isSecret(name: string, value: string): boolean {
  const named = secretName(name);
  const shortest = named?.secrecy === "password" && /[^a-z]/.test(value) ? SHORTEST_PASSWORD : SHORTEST;
  // Here only `$NAME` refers to another variable.
  const standsIn = isPlaceholder(value) && !/^\$[a-z]+[A-Z]/.test(value);
  if (value.length < shortest || standsIn || isCommon(value)) return false;
  // One plain word would be redacted in every sentence that has it.
  if (/^[A-Za-z][a-z]{0,9}$/.test(value) && isWordy(value)) return false;
  if (named) return isNamedSecret(value, named);
  const isSetting = wordsIn(name).map((word) => SETTINGS.has(word.toLowerCase()));
  if (isPlain(value) || isSetting.at(-1) || isProductName(value)) return false;
  if (!isWordy(value)) return true;
  return !isSetting.includes(true) && (value.length >= SHORTEST_PHRASE || /^[A-Za-z]\w*\d[^-_. ]*$/.test(value));
}

type Setting = [name: string, value: string];

function settingsIn(text: string): Setting[] {
  return Array.from(text.matchAll(SETTING), ([, name = "", double, single, backtick, bare = ""]) => [
    name,
    double === undefined ? (single ?? backtick ?? bare.replace(/\s#.*|,$/, "")).trim() : unescaped(double),
  ]);
}

/** What a value may be made of, as programs differ in how they read it. */
function partsOf([name, value]: Setting): Setting[] {
  // A quote that was never closed has taken in the lines after it.
  if (value.includes("\n")) return value.startsWith("-----") ? [] : value.split("\n").flatMap(settingsIn);
  const inConnection = value.matchAll(/(?:^|;) ?([\w ]{1,40})=([^;]+)/g);
  if (value.includes(";")) return Array.from(inConnection, ([, inner = "", part = ""]): Setting => [inner, part]);
  // A list, or a comment with no space before it.
  const pieces = value.split(/[,#]/);
  return pieces.length > 1 ? pieces.flatMap((piece) => (isWordy(piece) ? [] : [[name, piece.trim()]])) : [];
}

/** With `namedOnly`, as for a file that holds much else, a value counts only by its name or its shape. */
export function secretsInFile(content: string, namedOnly = false): string[] {
  const text = visibleText(content).replace(/\r\n?/g, "\n");
  const found = new Set<string>();
  const settings = text.startsWith("-----") ? [] : settingsIn(text).flatMap((it) => [it, ...partsOf(it)]);
  for (const [name, value] of settings) {
    if (/^[a-z][\w+:]*:\/\//i.test(value)) for (const part of secretsInUrl(value)) found.add(part);
    else if ((!namedOnly || secretName(name)) && !value.includes("BEGIN CERTIFICATE") && isSecret(name, value))
      found.add(value);
  }
  for (const [, ...groups] of text.matchAll(PASSWORDS))
    for (const value of groups) if (value && isSecret("password", value)) found.add(value);
  // A file such as `.vault-token` or `master.key` is one value.
  const whole = text.trim();
  if (/^[^\s=:]+={0,2}$/.test(whole) && !/^[A-Z_]+=$/.test(whole) && isSecret("token", whole)) found.add(whole);
  redactText(text, (secret) => {
    if (secret.length >= SHORTEST_LINE && !isWordy(secret)) found.add(unescaped(secret));
    return "";
  });
  // A password that is also the user's or the database's name is all over the project.
  for (const [name, value] of settings)
    if (/user|name|db$|database$/i.test(name) && !secretName(name)) found.delete(value);
  const lines = [...found].flatMap((value) =>
    value.includes("\n") ? value.split("\n").map((line) => line.trim()) : [],
  );
  return [
    ...found,
    ...lines.filter((line) => line.length >= SHORTEST_LINE && !line.startsWith("-----") && !isWordy(line)),
  ];
}
