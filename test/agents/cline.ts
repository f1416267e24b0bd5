import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Subprocess } from "bun";
import { call, GeminiModel, type Step } from "../support/agents/gemini-model";
import { type Files, type Sandbox, sandbox } from "../support/sandbox";
import { programPath } from "./programs";

/** Cline sends reasoning back only for some APIs. With this one it keeps the signatures. */
export const MODEL = "gemini-3.1-pro-preview";

export const shell = (command: string) => call("run_commands", { commands: [command] });
export const write = (path: string, new_text: string) => call("editor", { path, new_text });

/** The real Cline in a scratch project where `mendcode init` has run, with a scripted model. */
export class Cline {
  readonly model = new GeminiModel();
  readonly repo: Sandbox;
  private readonly children: Subprocess[] = [];

  constructor(files: Files = { "greet.txt": "hello\n" }) {
    this.repo = sandbox(files);
    const { base, env } = this.repo;
    mkdirSync(`${base}/tmp`);
    // mendcode starts Cline too, so both get this environment.
    Object.assign(env, {
      PATH: `${dirname(programPath("cline"))}:${env.PATH}`,
      TMPDIR: `${base}/tmp`,
      CLINE_API_KEY: "dummy-key",
      CLINE_TELEMETRY_DISABLED: "1",
      CLINE_NO_AUTO_UPDATE: "1",
      CLINE_DISABLE_CLINE_PASS_NOTICE: "1",
      CLINE_PLUGIN_IMPORT_TIMEOUT_MS: "90000",
      // Its screen starts a hub whatever this says.
      CLINE_SESSION_BACKEND_MODE: "local",
      CLINE_HUB_PORT: String(freePort()),
      // It would fetch lists of models and features.
      HTTPS_PROXY: this.model.url,
    });
    this.setProvider();
    this.repo.json("init", "--agent", "cline");
  }

  setProvider(more: object = {}): void {
    const settings = {
      provider: "gemini",
      apiKey: "dummy-key",
      model: MODEL,
      baseUrl: `${this.model.url}/v1beta`,
      ...more,
    };
    const gemini = { settings, updatedAt: "2026-01-01T00:00:00.000Z", tokenSource: "manual" };
    const providers = { version: 1, lastUsedProvider: "gemini", providers: { gemini } };
    this.repo.write({ [`${this.repo.home}/.cline/data/settings/providers.json`]: JSON.stringify(providers) });
  }

  private spawn(args: string[], cwd: string, env = {}) {
    const child = Bun.spawn([programPath("cline"), ...args], {
      cwd,
      env: { ...this.repo.env, ...env },
      stdio: ["pipe", "pipe", "pipe"],
    });
    this.children.push(child);
    return child;
  }

  /** A turn of a new conversation. */
  ask(prompt: string, ...steps: Step[]) {
    return this.run({}, prompt, ...steps);
  }

  /** A turn in whatever `mendcode resume` would open. */
  resume(prompt: string, ...steps: Step[]) {
    return this.run(this.repo.json("resume"), prompt, ...steps);
  }

  /** Runs an interactive command without the screen, with every tool allowed. Returns what it printed. */
  async run(
    { argv = [], directory = this.repo.root }: { argv?: string[]; directory?: string },
    prompt: string,
    ...steps: Step[]
  ) {
    this.model.script(prompt.trim(), ...steps);
    if (argv.includes("--id")) return this.overAcp(argv[argv.indexOf("--id") + 1] ?? "", directory, prompt);
    const { stdin, stdout, stderr, exited } = this.spawn(
      ["--json", argv.includes("--plan") ? "--plan" : "--act", prompt],
      directory,
    );
    stdin.end();
    return (await Promise.all([stdout.text(), stderr.text(), exited])).slice(0, 2).join("");
  }

  /** Besides its screen, only this mode continues a conversation. */
  private async overAcp(sessionId: string, cwd: string, prompt: string) {
    const { stdin, stdout, stderr, exited } = this.spawn(["--acp", "--auto-approve", "true"], cwd, {
      CLINE_PROVIDER: "gemini",
      CLINE_MODEL: MODEL,
    });
    const requests = [
      { method: "initialize", params: { protocolVersion: 1 } },
      { method: "session/load", params: { sessionId, cwd, mcpServers: [] } },
      { method: "session/prompt", params: { sessionId, prompt: [{ type: "text", text: prompt }] } },
    ];
    const errors = stderr.text();
    const reader = stdout.getReader();
    let output = "";
    for (const [id, request] of requests.entries()) {
      stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...request })}\n`);
      await stdin.flush();
      while (!new RegExp(`"id":${id},"(result|error)".*\n`).test(output)) {
        const { value } = await reader.read();
        if (!value) throw new Error(`Cline ended early\n${output}${await errors}`);
        output += Buffer.from(value);
      }
    }
    stdin.end();
    await exited;
    return output + (await errors);
  }

  /** The paths of its logs, those of sub-agents included. */
  logs(): string[] {
    const cwd = `${this.repo.home}/.cline/data/sessions`;
    return [...new Bun.Glob("*/*.messages.json").scanSync({ cwd, absolute: true })].sort();
  }

  /** The process of the hub that Cline has started for this home, once it is listening. */
  hub(): number | undefined {
    const file = `${this.repo.home}/.cline/data/locks/hub/production.json`;
    return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).pid : undefined;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const child of this.children) child.kill("SIGKILL");
    await Promise.all(this.children.map(({ exited }) => exited));
    const hub = this.hub();
    if (hub) this.repo.exec(["kill", "-KILL", String(hub)]);
    this.model[Symbol.dispose]();
    this.repo[Symbol.dispose]();
  }
}

function freePort(): number {
  const listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data: () => undefined } });
  const { port } = listener;
  listener.stop(true);
  return port;
}
