/** A 100 MB log of Claude Code against reading and parsing its lines plus `git hash-object -w`, and against 10 MB. */
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { ClaudeLog, FORMATS, fileOf, jsonLines } from "../support/agents/logs";
import { BINARY, type Sandbox, sandbox } from "../support/sandbox";
import { median, peakMegabytes, type Row, timeProcess } from "./timing";

const ROUNDS = 3;
const SECRET = `ghp_${"a1B2".repeat(9)}`;

/** Slices of this project's own source: text that compresses, and trips redaction, as a real log's does. */
function textSource(): (length: number) => string {
  const root = resolve(import.meta.dir, "../..");
  const files = [...new Bun.Glob("{cli,core,git}/**/*.ts").scanSync({ cwd: root, absolute: true })].sort();
  const all = files.map((file) => readFileSync(file, "utf8")).join("");
  let seed = 1;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  return (length) => {
    const start = Math.floor(random() * (all.length - 2 * length));
    return all.slice(start, start + Math.ceil(random() * 2 * length));
  };
}

/** Turns of five calls, each with about 4 KB of output. Returns how many. */
function writeLog(file: string, bytes: number): number {
  const [log, text] = [new ClaudeLog(), textSource()];
  let turns = 0;
  for (let size = 0; size < bytes; turns++) {
    log.user(`Turn ${turns}: ${text(100)}`);
    for (let call = 0; call < 5; call++) {
      const id = `toolu_${turns}_${call}`;
      log.reply(text(200), id).call(id, text(100), id).result(id, text(4000));
    }
    log.reply(`${text(500)} ${SECRET}`);
    const lines = jsonLines(log.rows.splice(0));
    appendFileSync(file, lines);
    size += Buffer.byteLength(lines);
  }
  return turns;
}

function check(repo: Sandbox, turns: number): void {
  const last = JSON.stringify(repo.json("show"));
  if (repo.json("status").turns !== turns || !last.includes(`Turn ${turns - 1}:`) || last.includes(SECRET))
    throw new Error("the import is incomplete, or not redacted");
}

function timeImport(file: string, turns: number): number {
  using repo = sandbox();
  const elapsed = timeProcess(repo, [BINARY, "import", file]);
  check(repo, turns);
  return elapsed;
}

function timeBaseline(file: string): number {
  using repo = sandbox();
  const start = performance.now();
  for (const line of readFileSync(file, "utf8").split("\n")) if (line) JSON.parse(line);
  return performance.now() - start + timeProcess(repo, ["git", "hash-object", "-w", file]);
}

/** The formats that are one document, or whose rows depend on later ones. */
function peakOfDocument(format: "mendcode" | "opencode" | "geminiDocument"): Row {
  using repo = sandbox();
  const [file, text] = [`${repo.base}/document.json`, textSource()];
  const prompts = Array.from({ length: 2400 }, (_, turn) => `Turn ${turn}: ${text(20_000)} ${SECRET}`);
  writeFileSync(file, fileOf(FORMATS[format](prompts)));
  const value = peakMegabytes(repo, [BINARY, "import", file]);
  check(repo, prompts.length);
  return { measure: `${Math.round(Bun.file(file).size / 1e6)} MB of ${format}: peak memory, MB`, value, atMost: 300 };
}

export default function benchImport(): Row[] {
  using scratch = sandbox();
  const [large, small] = [`${scratch.base}/large.jsonl`, `${scratch.base}/small.jsonl`];
  const [many, few] = [writeLog(large, 100e6), writeLog(small, 10e6)];
  const rounds = Array.from({ length: ROUNDS }, () => ({
    ours: timeImport(large, many),
    baseline: timeBaseline(large),
    tenth: timeImport(small, few),
  }));
  const row = (measure: string, other: "baseline" | "tenth", atMost: number): Row => ({
    measure,
    ms: Math.round(median(rounds.map(({ ours }) => ours))),
    "baseline ms": Math.round(median(rounds.map((round) => round[other]))),
    value: median(rounds.map((round) => round.ours / round[other])),
    atMost,
  });
  const peak = peakMegabytes(scratch, [BINARY, "import", large]);
  check(scratch, many);
  return [
    row("100 MB ÷ (read, parse, hash-object)", "baseline", 3),
    row("100 MB ÷ 10 MB", "tenth", 12),
    { measure: "100 MB: peak memory, MB", value: peak, atMost: 300 },
    ...(["mendcode", "opencode", "geminiDocument"] as const).map(peakOfDocument),
  ];
}
