/**
 * The user's own words in a prompt, in which a mention counts. Code and quoted lines are left out. So is all of a prompt
 * that opens with a tag such as `<task>`, which is how agents wrap messages from their tasks and teammates.
 */
export function ownWordsIn(prompt: string): string {
  if (/^\s*<[a-z][\w-]*[\s>]/i.test(prompt)) return "";
  return prompt.replace(/```.*?(?:```|$)/gs, " ").replace(/^[ \t]*>.*|`[^`\n]*`/gm, " ");
}
