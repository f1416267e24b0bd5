import { mkdirSync } from "node:fs";
import { call, ModelServer, type Step } from "../support/agents/model-server";
import { type Files, type Sandbox, sandbox } from "../support/sandbox";
import { until } from "../support/scenarios/recording";
import { startScreen } from "../support/system/screen";
import { INSTALL_FOLDER, programPath } from "./programs";

export const shell = (command: string, more = {}) => call("bash", { command, description: "Run it", ...more });
export const delegate = (prompt: string, mode = "sync") =>
  call("task", { name: "helper", description: "Help", agent_type: "general-purpose", prompt, mode });

/** The real Copilot CLI in a scratch project that its user trusts, where `mendcode init` has run. */
export class Copilot {
  readonly model = new ModelServer();
  readonly repo: Sandbox;
  readonly env: Sandbox["env"];

  constructor(files: Files = { "greet.txt": "hello\n" }) {
    this.repo = sandbox(files);
    const { base, root, env } = this.repo;
    mkdirSync(`${base}/tmp`);
    this.trust(root);
    this.env = {
      ...env,
      TMPDIR: `${base}/tmp`,
      // It unpacks over 200 MB at its first start, so all tests share that.
      COPILOT_PKG_CACHE_HOME: `${INSTALL_FOLDER}/copilot-cache`,
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_PROVIDER_TYPE: "anthropic",
      COPILOT_PROVIDER_BASE_URL: this.model.url,
      COPILOT_PROVIDER_API_KEY: "dummy-key",
      COPILOT_MODEL: "claude-sonnet-4.5",
    };
    this.repo.json("init", "--agent", "copilot");
  }

  trust(...trustedFolders: string[]): void {
    this.repo.write({ [`${this.repo.home}/.copilot/config.json`]: JSON.stringify({ trustedFolders }) });
  }

  create(name: string, file_text: string) {
    return call("create", { path: `${this.repo.root}/${name}`, file_text });
  }

  /** A turn of a new conversation. */
  ask(prompt: string, ...steps: Step[]) {
    return this.run({ argv: ["copilot"], directory: this.repo.root }, prompt, steps);
  }

  /** Runs an interactive command headless, with every tool allowed. Returns what it printed. */
  async run({ argv, directory }: { argv: string[]; directory: string }, prompt: string, steps: Step[] = []) {
    this.model.script(prompt, ...steps);
    const child = Bun.spawn([programPath("copilot"), ...argv.slice(1), "--allow-all-tools", "--prompt", prompt], {
      cwd: directory,
      env: this.env,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const [, ...output] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()]);
    return output.join("");
  }

  /** Its interactive screen. With no flags, it asks before each call that may write. */
  openScreen(...flags: string[]) {
    const screen = startScreen(this.repo, [programPath("copilot"), ...flags], 160, 120, this.env);
    const { text, press, write } = screen;
    const waitFor = (condition: () => boolean) => until(condition, () => `${condition} with\n${text().trimEnd()}`);
    const idle = () => screen.shows("? help");
    /** Returns once the text has left the line at which it was typed. */
    const enter = async (line: string) => {
      const isTyped = () =>
        text()
          .split("\n")
          .findLast((it) => it.startsWith("❯"))
          ?.includes(line.slice(0, 30)) === true;
      write(line);
      await waitFor(isTyped);
      await Bun.sleep(200);
      press("Enter");
      await waitFor(() => !isTyped());
    };
    return {
      ...screen,
      waitFor,
      idle,
      enter,
      type: async (prompt: string, ...steps: Step[]) => {
        this.model.script(prompt, ...steps);
        await idle();
        await enter(prompt);
      },
    };
  }

  /** The paths of its logs. */
  logs(): string[] {
    const cwd = `${this.repo.home}/.copilot/session-state`;
    return [...new Bun.Glob("*/events.jsonl").scanSync({ cwd, absolute: true })];
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.model[Symbol.dispose]();
    this.repo[Symbol.dispose]();
  }
}
