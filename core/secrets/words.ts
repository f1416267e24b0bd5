/** Telling what people write from what a generator makes. */

/** `openAIApiKey2` is `open`, `AI`, `Api`, `Key` and `2`. */
export function wordsIn(name: string): string[] {
  return name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? [];
}

function isPronounceable(word: string): boolean {
  if (
    /^(?:id|db|ui|os|to|of|in|is|by|my|on|js|ts|jwt|src|cfg|ctx|pwd|tmp|ssh|ssl|tls|sql|str|csrf|https?|html|smtp)$/i.test(
      word,
    )
  )
    return true;
  const vowels = word.match(/[aeiouy]/gi)?.length ?? 0;
  // Several words that are run together have more vowels than random letters do.
  if (word.length > 16) return word.length <= 40 && vowels >= 0.33 * word.length;
  return word.length >= 3 && vowels > 0 && !/[^aeiouy]{5}|q[^ul]/i.test(word);
}

/** Whether it is mostly words, as an identifier, a path or a phrase is. */
export function isWordy(value: string): boolean {
  // Hexadecimal has vowels enough to pass for words.
  if (/^[\da-f-]{16,}$/i.test(value)) return false;
  const words = wordsIn(value);
  const lengthOf = (some: readonly string[]) => some.reduce((sum, { length }) => sum + length, 0);
  // In mixed case, a run of capitals is a word only if it is as short as `JSON`.
  const isMixed = /^[A-Za-z\d]*[a-z][A-Za-z\d]*$/.test(value.slice(0, 200));
  const isWord = (word: string) => isPronounceable(word) && !(isMixed && /^[A-Z]{5}/.test(word));
  return lengthOf(words.filter(isWord)) >= 0.7 * lengthOf(words);
}

const PLACEHOLDER =
  /^(?:[$%]\{|\$\(|\{\{|#\{|[<[{(].*[>\]})]$|%\(?\w+(?:\)s|%)$)|x{5}|\*{3}|\.{3}|…|‹|example|placeholder|redacted/i;
/** These are placeholders only if they are words. */
const STANDS_IN = /^\$[a-z_][\w:.>-]*$|^(?:your|my|the|some|insert|enter|replace)[-_ ]|change[-_]?(?:me|this|it)/i;

/** Such as `${TOKEN}`, `$token`, `<your key>` or `xxxxxxxx`. */
export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value) || (STANDS_IN.test(value) && isWordy(value));
}

/** The defaults of development set-ups. They are in every tutorial, and in ordinary text. */
const COMMON =
  /^(?:(?:my|super|top|dev|test|local|dummy|fake|mock|sample|demo|default|root|admin|user|db|app|api|jwt|secret|password|passwd|pass|pwd|token|key|postgres|postgresql|mysql|mariadb|mongo|redis|rabbitmq|minio|guest|development|production|testing|staging|localhost|undefined|null|none|true|false|required|optional|string|unknown|disabled|enabled)[-_ ]?){1,4}(?:1|12|123|1234|12345)?$|^(?:1234567?8?9?0?|qwerty\w{0,4})$/i;

export function isCommon(value: string): boolean {
  // One that meets a login form's rules may well be in use.
  return COMMON.test(value) && !/^[A-Z].*[a-z].*\d$/.test(value);
}
