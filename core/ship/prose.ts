/** Makes subjects and summaries out of prompts and replies, by rule. The words that it knows are English. */

/** A prompt such as "yes, go ahead", which says nothing of the work. */
const ASSENT =
  /^(?:(?:yes|yeah|yep|y|ok(?:ay)?|sure|please|thanks|great|good|fine|lgtm|sounds good|looks good|go(?: on| ahead| for it)?|do (?:it|that|so)|continue|proceed|carry on|keep going|try again|fix (?:it|that)|implement (?:it|that|the plan))\b[\s,.!]*){1,5}$/i;
const POLITENESS =
  /^(?:(?:hi|hey|ok(?:ay)?|now|next|also|then|and|great|thanks|please|can you|could you|would you|i want you to|i'd like you to|i need you to|let's)[,.!]* +)+/i;
const PLEASANTRY =
  /^(?:done|all done|all set|perfect|great|excellent|sure|ok(?:ay)?|finished|you're (?:absolutely )?right|good (?:catch|point|idea))(?:[.!]\s*|$)/i;
const OFFER = /^(?:let me know|would you like|do you want|want me to|shall i|should i|if you(?:'d)? (?:like|want))\b/i;

export function isAssent(prompt: string): boolean {
  return prompt.trim() === "" || (prompt.length < 80 && ASSENT.test(prompt.trim()));
}

/** What a reply's last question offers to do, such as `add tests` for "Shall I add tests?". */
export function offerIn(reply: string): string | undefined {
  return /\b(?:would you like me to|do you want me to|want me to|shall i|should i) ([^?\n]{1,200})\?\s*$/i.exec(
    reply.slice(-400),
  )?.[1];
}

/** The paragraphs of a message, without code blocks and headings. A list is one paragraph. */
export function paragraphsOf(message: string): string[] {
  return message
    .replace(/\r\n?/g, "\n")
    .replace(/^ {0,3}(```|~~~)[\s\S]*?(?:^ {0,3}\1.*$|(?![\s\S]))/gm, "")
    .replace(/^#{1,6} .*$/gm, "")
    .split(/\n[ \t]*\n/)
    .map((paragraph) => paragraph.trim())
    .filter(Boolean);
}

/** At most `limit` characters, cut between words. */
export function shortened(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const start = text.slice(0, limit);
  const space = start.lastIndexOf(" ");
  return `${start.slice(0, space > limit / 2 ? space : limit - 1).replace(/[,;:]$/, "")}…`.toWellFormed();
}

/** The start of a reply, in whole paragraphs as far as `limit` characters hold them, without greetings and offers. */
export function summaryOf(reply: string, limit: number): string[] {
  const paragraphs = paragraphsOf(reply)
    .map((paragraph) => paragraph.replace(PLEASANTRY, ""))
    .filter((paragraph) => paragraph !== "" && !OFFER.test(paragraph));
  let room = limit;
  const kept = paragraphs.filter(({ length }) => {
    room -= length;
    return room >= 0;
  });
  if (kept.length === 0) return paragraphs.slice(0, 1).map((paragraph) => shortened(paragraph, limit));
  // A last line such as "Here is the code:" leads to something that was left out.
  return kept.length > 1 && kept.at(-1)?.endsWith(":") ? kept.slice(0, -1) : kept;
}

/** The first sentence of a request, as a subject line. */
export function headlineOf(request: string, limit = 72): string {
  const [first = ""] = paragraphsOf(request.slice(0, 4000));
  const line = first.replace(/[\s\p{Cc}]+/gu, " ").replace(POLITENESS, "");
  const [sentence = ""] = line.split(/(?<=[^\s.]{3}[.!?]) (?=\p{Lu})/u, 1);
  const bare = sentence.replace(/(?:,? please)?[ .!?:]{0,5}$/i, "").replace(/^[# ]+/, "");
  // A name such as `fooBar` or `a.js` keeps its case.
  const capitalised = bare.replace(/^\p{Ll}(?=\p{Ll}*(?: |$))/u, (letter) => letter.toUpperCase());
  return shortened(capitalised, limit);
}
