/** What a line that starts with a slash means. */

/** These run the mendcode command that they name. */
const COMMANDS: Record<string, string[]> = {
  ...Object.fromEntries(
    "undo redo fork switch timeline tree diff show label review commit queue compact recap handoff export models"
      .split(" ")
      .map((name) => [name, [name]]),
  ),
  model: ["session", "model"],
};
/** The chat does these itself. */
const OWN = ["attach", "steer", "restart", "help", "exit"] as const;
/** Their argument is a sentence, which needs no quotes. */
const TAKE_TEXT = ["label", "handoff"];

export const SLASH_NAMES: readonly string[] = [...Object.keys(COMMANDS), ...OWN];

export type Line =
  | { kind: "prompt"; text: string }
  | { kind: "command"; name: string; argv: string[] }
  | { kind: (typeof OWN)[number]; text: string }
  | { kind: "unknown"; name: string };

/** Quotes hold words together. One that is never closed, as in `it's`, is a letter. */
export function wordsOf(text: string): string[] {
  const words = text.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

function argumentsOf(name: string, text: string): string[] {
  const isSentence = TAKE_TEXT.includes(name) && text !== "" && !/^["']|(?:^|\s)--?[a-z]/.test(text);
  return isSentence ? [text] : wordsOf(text);
}

/** A path, such as `/etc/hosts`, is a prompt. So is `//name`, which gives the agent its own command `/name`. */
export function parseLine(line: string): Line {
  if (/^\/\/[a-z]/.test(line)) return { kind: "prompt", text: line.slice(1) };
  const name = /^\/([a-z][\w-]*)(?:\s|$)/.exec(line)?.[1];
  if (name === undefined) return { kind: "prompt", text: line };
  const text = line.slice(name.length + 1).trim();
  const own = OWN.find((it) => it === (name === "quit" ? "exit" : name));
  if (own) return { kind: own, text };
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  return command
    ? { kind: "command", name, argv: [...command, ...argumentsOf(name, text)] }
    : { kind: "unknown", name };
}

/** What to type in order to send this prompt. */
export function asTyped(prompt: string): string {
  return parseLine(prompt).kind === "prompt" ? prompt : `/${prompt}`;
}

/** The commands that a half-typed name may become. */
export function completionsOf(line: string): string[] {
  return /^\/[a-z]*$/.test(line) ? SLASH_NAMES.filter((name) => name.startsWith(line.slice(1))) : [];
}

export const HELP = `Enter sends. Alt-Enter, Ctrl-J, or \\ before Enter starts a new line.
Up and Down bring back earlier inputs, and Ctrl-U clears the input.
While it works: Enter follows your send.policy, Tab queues, and Esc cancels.
Ctrl-C or Ctrl-D leaves, and keeps an unsent input as the draft.

These run the command of that name, with any of its flags:
  ${Object.keys(COMMANDS)
    .map((name) => `/${name}`)
    .join(" ")}

/attach FILE   adds a file to the next prompt; alone, it removes them
/steer TEXT    joins the running turn
/restart TEXT  interrupts the running turn, and starts the next
//NAME         sends /NAME to the agent
/exit          leaves`;
