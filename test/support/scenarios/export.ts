import type { Item } from "../../../core/model/transcript";
import { BINARY, type Files, type Sandbox } from "../sandbox";

type Said = Partial<Item> & { kind: string };

export const reply = (text: string): Said => ({ kind: "agent_message", text });
export const thought = (text: string): Said => ({ kind: "reasoning", text });
export const call = (name: string, input: unknown, text: string, status = "completed"): Said => ({
  kind: "tool",
  tool: { name, input },
  text,
  status,
});

/** Records a turn with a conversation. */
export function talk(repo: Sandbox, prompt: string, items: Said[], files: Files = {}, ...endFlags: string[]): void {
  repo.json("turn", "begin", "-m", prompt, "--agent", "scripted");
  repo.write(files);
  repo.ok([BINARY, "turn", "end", "--items", "-", ...endFlags], { stdin: JSON.stringify(items) });
}

export function exported(repo: Sandbox, format: string, ...flags: string[]): string {
  return repo.ok([BINARY, "export", "--format", format, ...flags]);
}

export function numbered(word: string, total: number): string {
  return Array.from({ length: total }, (_, at) => `${word} ${at + 1}\n`).join("");
}

/** Tries to leave every kind of markup that an export puts text in. */
export const HOSTILE = [
  "</title></style></pre></code></details>--><script>document.title='ran'</script>",
  `"'><img src=missing.png onerror="document.title='ran'"><style>body{display:none}</style>`,
  "[click](javascript:alert(1)) ![pixel](http://127.0.0.1/pixel.png) <iframe src=missing.html></iframe>",
  "\x1b]0;title\x07 \u009b2J \u202edesrever &#x202e; <!-- open",
].join("\n");
