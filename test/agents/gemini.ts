import { mkdirSync } from "node:fs";
import type { Subprocess } from "bun";
import { call, GeminiModel, type Step } from "../support/agents/gemini-model";
import { type Files, type Sandbox, sandbox } from "../support/sandbox";
import { programPath } from "./programs";

export const MODEL = "gemini-2.5-flash";
export const COMMAND = [programPath("gemini"), "--model", MODEL];

export const shell = (command: string) => call("run_shell_command", { command });
export const write = (file_path: string, content: string) => call("write_file", { file_path, content });

const SETTINGS = {
  security: { auth: { selectedType: "gemini-api-key" } },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  tools: { useRipgrep: false },
  // It lists its two built-in skills in whichever order it happens to find them.
  skills: { disabled: ["antigravity-support"] },
};

/** The real Gemini CLI in a scratch project that its user trusts, where `mendcode init` has run. */
export class Gemini {
  readonly model = new GeminiModel();
  readonly repo: Sandbox;
  readonly env: Record<string, string | undefined>;
  modelName = MODEL;
  private readonly children: Subprocess[] = [];

  constructor(files: Files = { "greet.txt": "hello\n" }) {
    this.repo = sandbox(files);
    const { base, home, env } = this.repo;
    mkdirSync(`${base}/tmp`);
    this.repo.write({
      [`${home}/.gemini/settings.json`]: JSON.stringify(SETTINGS),
      [`${home}/.gemini/trustedFolders.json`]: JSON.stringify({ [base]: "TRUST_FOLDER" }),
    });
    this.env = {
      ...env,
      TMPDIR: `${base}/tmp`,
      GEMINI_API_KEY: "dummy-key",
      GOOGLE_GEMINI_BASE_URL: this.model.url,
      // Otherwise it starts itself a second time, with a larger heap.
      GEMINI_CLI_NO_RELAUNCH: "true",
    };
    this.repo.json("init", "--agent", "gemini");
  }

  /** A turn of a new conversation. */
  ask(prompt: string, ...steps: Step[]) {
    return this.run({ argv: ["gemini"], directory: this.repo.root }, prompt, steps);
  }

  /** A turn in whatever `mendcode resume` would open. */
  resume(prompt: string, ...steps: Step[]) {
    return this.run(this.repo.json("resume"), prompt, steps);
  }

  /** Runs an interactive command headless, with every tool allowed unless it names a mode. Returns what it printed. */
  async run({ argv, directory }: { argv: string[]; directory: string }, prompt: string, steps: Step[] = []) {
    this.model.script(prompt, ...steps);
    const mode = argv.includes("--approval-mode") ? [] : ["--approval-mode", "yolo"];
    const child = Bun.spawn(
      [programPath("gemini"), "--model", this.modelName, ...argv.slice(1), ...mode, "--prompt", prompt],
      {
        cwd: directory,
        env: this.env,
        stdio: ["ignore", "pipe", "pipe"],
      },
    );
    this.children.push(child);
    const [exitCode, ...output] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()]);
    if (exitCode !== 0) throw new Error(`Gemini CLI exited ${exitCode}\n${output.join("")}`);
    return output.join("");
  }

  /** The paths of its logs. */
  logs(): string[] {
    return [...new Bun.Glob("*/chats/*.jsonl").scanSync({ cwd: `${this.repo.home}/.gemini/tmp`, absolute: true })];
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const child of this.children) child.kill("SIGKILL");
    await Promise.all(this.children.map(({ exited }) => exited));
    this.model[Symbol.dispose]();
    this.repo[Symbol.dispose]();
  }
}
