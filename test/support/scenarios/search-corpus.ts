/** Sessions whose tools print long stretches of real technical text, as Claude Code logs them. */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

const MODULES = resolve(import.meta.dir, "../../../node_modules");

/** The declarations and manuals of packages whose versions are pinned. */
export function technicalText(): string {
  const files = ["@types/node", "bun-types", "isomorphic-git", "zod/src"].flatMap((folder) =>
    [...new Bun.Glob("**/*.{ts,md,mdx}").scanSync({ cwd: `${MODULES}/${folder}`, absolute: true })].sort(),
  );
  const text = files.map((file) => readFileSync(file, "utf8")).join("\n");
  if (text.length < 5e6) throw new Error(`the corpus has only ${text.length} characters`);
  return text;
}

export interface CorpusTurn {
  prompt: string;
  reply: string;
  outputs: string[];
}

/** The same stretch for the same seed. */
export function stretchOf(text: string, seed: string, length: number): string {
  const start = Number(Bun.hash(seed) % BigInt(text.length - length));
  return text.slice(start, start + length).toWellFormed();
}

export function writeLog(folder: string, number: number, turns: readonly CorpusTurn[]): string {
  const sessionId = `00000000-0000-4000-8000-${String(number).padStart(12, "0")}`;
  const lines: string[] = [];
  const add = (type: string, content: unknown) => {
    const at = lines.length;
    const message = { id: `msg_${number}_${at}`, role: type, model: "scripted", content };
    const timestamp = new Date(Date.UTC(2026, 0, 1) + number * 3_600_000 + at * 1000).toJSON();
    const links = { uuid: `${number}-${at}`, parentUuid: at === 0 ? null : `${number}-${at - 1}` };
    lines.push(JSON.stringify({ type, sessionId, ...links, timestamp, cwd: "/shop", message }));
  };
  for (const { prompt, reply, outputs } of turns) {
    add("user", prompt);
    for (const content of outputs) {
      const id = `toolu_${number}_${lines.length}`;
      add("assistant", [{ type: "tool_use", id, name: "Bash", input: { command: "cat notes" } }]);
      add("user", [{ type: "tool_result", tool_use_id: id, content }]);
    }
    add("assistant", [{ type: "text", text: reply }]);
  }
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/${sessionId}.jsonl`, `${lines.join("\n")}\n`);
  return `${folder}/${sessionId}.jsonl`;
}
