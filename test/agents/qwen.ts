import { mkdirSync } from "node:fs";
import type { Subprocess } from "bun";
import { call, ModelServer, type Step, USAGE } from "../support/agents/model-server";
import { type Files, type Sandbox, sandbox } from "../support/sandbox";
import { programPath } from "./programs";

/** It takes images. A model that checks what its thinking comes after refuses even Qwen Code's own resume. */
const MODEL = "claude-sonnet-4-5";

export const shell = (command: string) => call("run_shell_command", { command });
export const write = (file_path: string, content: string) => call("write_file", { file_path, content });

const SETTINGS = {
  security: { auth: { selectedType: "anthropic" } },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  general: { enableAutoUpdate: false },
  tools: { useRipgrep: false },
  ui: { enableFollowupSuggestions: false },
  memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
};

/** On a busy machine, Qwen Code loses the output of a command that ends at once. So its shell stays a moment. */
const LINGER = `[[ $BASH_EXECUTION_STRING == *" hook "* ]] || trap 'sleep 0.2' EXIT\n`;

/** Qwen Code keeps a summary only if the API's counts show that it saves tokens. */
class CountingModel extends ModelServer {
  protected override async answer(request: Request): Promise<Response> {
    const tokens = Math.ceil((await request.clone().text()).length / 4);
    const response = await super.answer(request);
    const events = (await response.text()).replaceAll(`"input_tokens":${USAGE.input},`, `"input_tokens":${tokens},`);
    return new Response(events, { status: response.status, headers: response.headers });
  }
}

/** The real Qwen Code in a scratch project where `mendcode init` has run, with a scripted model. */
export class Qwen {
  readonly model = new CountingModel();
  readonly repo: Sandbox;
  readonly env: Record<string, string | undefined>;
  private readonly children: Subprocess[] = [];

  constructor(files: Files = { "greet.txt": "hello\n" }) {
    this.repo = sandbox(files);
    const { base, home, env } = this.repo;
    mkdirSync(`${base}/tmp`);
    this.repo.write({ [`${home}/.qwen/settings.json`]: JSON.stringify(SETTINGS), [`${home}/linger`]: LINGER });
    this.env = {
      ...env,
      TMPDIR: `${base}/tmp`,
      BASH_ENV: `${home}/linger`,
      ANTHROPIC_API_KEY: "dummy-key",
      ANTHROPIC_BASE_URL: this.model.url,
      ANTHROPIC_MODEL: MODEL,
      // Otherwise it starts itself a second time, with a larger heap.
      QWEN_CODE_NO_RELAUNCH: "true",
    };
    this.repo.json("init", "--agent", "qwen");
  }

  /** A turn of a new conversation. */
  ask(prompt: string, ...steps: Step[]) {
    return this.run({ argv: ["qwen"], directory: this.repo.root }, prompt, steps);
  }

  /** A turn in whatever `mendcode resume` would open. */
  resume(prompt: string, ...steps: Step[]) {
    return this.run(this.repo.json("resume"), prompt, steps);
  }

  /** Runs an interactive command headless, with every tool allowed unless it names a mode. Returns what it printed. */
  async run({ argv, directory }: { argv: string[]; directory: string }, prompt: string, steps: Step[] = []) {
    this.model.script(prompt, ...steps);
    const mode = argv.includes("--approval-mode") ? [] : ["--approval-mode", "yolo"];
    const child = Bun.spawn([programPath("qwen"), ...argv.slice(1), ...mode, "--prompt", prompt], {
      cwd: directory,
      env: this.env,
      stdio: ["ignore", "pipe", "pipe"],
      // Its command is a launcher that passes no signal on.
      detached: true,
    });
    this.children.push(child);
    const [exitCode, ...output] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()]);
    if (exitCode !== 0) throw new Error(`Qwen Code exited ${exitCode}\n${output.join("")}`);
    return output.join("");
  }

  /** The paths of its logs. */
  logs(): string[] {
    return [...new Bun.Glob("*/chats/*.jsonl").scanSync({ cwd: `${this.repo.home}/.qwen/projects`, absolute: true })];
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const { pid, exitCode, signalCode } of this.children)
      if (exitCode === null && signalCode === null) process.kill(-pid, "SIGKILL");
    await Promise.all(this.children.map(({ exited }) => exited));
    this.model[Symbol.dispose]();
    this.repo[Symbol.dispose]();
  }
}
