import { mkdirSync } from "node:fs";
import type { Subprocess } from "bun";
import { call, ModelServer, type Step } from "../support/agents/model-server";
import { type Files, type Sandbox, sandbox } from "../support/sandbox";
import { programPath } from "./programs";

export const API_KEY = "dummy-key";
export const COMMAND = [programPath("claude"), "--permission-mode", "acceptEdits", "--allowedTools=Bash"];

export const shell = (command: string) => call("Bash", { command });

/** The real Claude Code in a scratch project where `mendcode init` has run, with a scripted model. */
export class Claude {
  readonly model = new ModelServer();
  readonly repo: Sandbox;
  readonly env: Record<string, string | undefined>;
  nativeId: string | undefined;
  /** For the next prompt only, in place of the flags that continue the conversation. */
  private flags: string[] | undefined;
  private cwd: string;
  private readonly children: Subprocess[] = [];

  constructor(files: Files = { "greet.txt": "hello\n" }) {
    this.repo = sandbox(files);
    const { base, home, root, env } = this.repo;
    this.cwd = root;
    mkdirSync(`${base}/tmp`);
    this.env = {
      ...env,
      TMPDIR: `${base}/tmp`,
      CLAUDE_CODE_TMPDIR: `${base}/tmp`,
      CLAUDE_CONFIG_DIR: `${home}/.claude`,
      ANTHROPIC_BASE_URL: this.model.url,
      ANTHROPIC_API_KEY: API_KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_ERROR_REPORTING: "1",
      DISABLE_TELEMETRY: "1",
    };
    env.CLAUDE_CONFIG_DIR = this.env.CLAUDE_CONFIG_DIR;
    this.repo.json("init", "--agent", "claude");
  }

  /** The step that writes a file of the project with the `Write` tool. */
  write(path: string, content: string) {
    return call("Write", { file_path: `${this.cwd}/${path}`, content });
  }

  /** The next prompt starts a new conversation, in that folder. */
  startOver(cwd = this.cwd): void {
    this.nativeId = undefined;
    this.cwd = cwd;
  }

  /** The next prompt starts Claude Code with these flags, which have to lead to the conversation `nativeId`. */
  openWith(nativeId: string, ...flags: string[]): void {
    this.nativeId = nativeId;
    this.flags = flags;
  }

  /** The next prompt starts Claude Code as `mendcode resume` says to. */
  resume(...args: string[]) {
    const ready = this.repo.json("resume", ...args);
    this.cwd = ready.directory;
    this.openWith(ready.nativeId, ...ready.argv.slice(1));
    return ready;
  }

  /** The paths of Claude Code's own logs. */
  logs(): string[] {
    const cwd = `${this.env.CLAUDE_CONFIG_DIR}/projects`;
    return [...new Bun.Glob("*/*.jsonl").scanSync({ cwd, absolute: true })];
  }

  /** The messages of the newest request that carried a conversation, as JSON. */
  sent(): string {
    return JSON.stringify(this.model.requests.findLast(({ tools }) => tools?.length)?.messages);
  }

  /** Sends a prompt in a process of its own that continues the conversation. */
  start(prompt: string, ...steps: Step[]) {
    this.model.script(prompt, ...steps);
    const flag = this.nativeId ? "--resume" : "--session-id";
    this.nativeId ??= crypto.randomUUID();
    const argv = [...COMMAND, "-p", "--output-format", "json", ...(this.flags ?? [flag, this.nativeId]), prompt];
    this.flags = undefined;
    const child = Bun.spawn(argv, { cwd: this.cwd, env: this.env, stdin: "ignore", stdout: "pipe", stderr: "pipe" });
    this.children.push(child);
    return child;
  }

  /** A whole turn, which has to succeed. Returns what Claude Code printed. */
  async ask(prompt: string, ...steps: Step[]): Promise<string> {
    const { exited, stdout, stderr } = this.start(prompt, ...steps);
    const [exitCode, ...output] = await Promise.all([exited, stdout.text(), stderr.text()]);
    if (exitCode !== 0) throw new Error(`Claude Code exited ${exitCode}\n${output.join("")}`);
    return output[0];
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const child of this.children) child.kill("SIGKILL");
    await Promise.all(this.children.map(({ exited }) => exited));
    this.model[Symbol.dispose]();
    this.repo[Symbol.dispose]();
  }
}
