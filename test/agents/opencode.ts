import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type { Subprocess } from "bun";
import { call, ModelServer, type Step } from "../support/agents/model-server";
import { type Files, type Sandbox, sandbox } from "../support/sandbox";
import { programPath } from "./programs";

export const shell = (command: string) => call("bash", { command, description: "Run it" });
export const write = (filePath: string, content: string) => call("write", { filePath, content });

export type Name = "opencode" | "kilo";

const TURNED_OFF = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE"];

/** The real opencode, or its fork Kilo, in a scratch project where `mendcode init` has run, with a scripted model. */
export class Opencode {
  readonly model = new ModelServer();
  readonly repo: Sandbox;
  private readonly children: Subprocess[] = [];

  constructor(
    files: Files = { "greet.txt": "hello\n" },
    readonly name: Name = "opencode",
  ) {
    this.repo = sandbox(files);
    const { base, home, env } = this.repo;
    mkdirSync(`${base}/tmp`);
    // mendcode starts opencode too, so both get this environment.
    Object.assign(env, {
      PATH: `${dirname(programPath(this.name))}:${env.PATH}`,
      TMPDIR: `${base}/tmp`,
      ...Object.fromEntries(TURNED_OFF.map((feature) => [`${name.toUpperCase()}_DISABLE_${feature}`, "1"])),
      KILO_TELEMETRY_LEVEL: "off",
      // It would install its plugin package in each of its config folders.
      npm_config_offline: "true",
      npm_config_registry: this.model.url,
    });
    const scripted = {
      npm: "@ai-sdk/anthropic",
      options: { baseURL: `${this.model.url}/v1`, apiKey: "dummy-key" },
      models: {
        "model-1": {
          limit: { context: 200_000, output: 8000 },
          modalities: { input: ["text", "image"], output: ["text"] },
        },
      },
    };
    const config = {
      autoupdate: false,
      // Kilo's own snapshots add about a second to each step.
      snapshot: name === "opencode",
      permission: { external_directory: "allow" },
      enabled_providers: ["scripted"],
      model: "scripted/model-1",
      provider: { scripted },
    };
    this.repo.write({ [`${home}/.config/${name}/${name}.json`]: JSON.stringify(config) });
    this.repo.json("init", "--agent", name);
  }

  private spawn(args: string[], cwd: string) {
    const child = Bun.spawn([programPath(this.name), ...args], {
      cwd,
      env: { ...this.repo.env, PWD: cwd },
      stdin: "ignore",
      stdout: "pipe",
      stderr: "pipe",
      // Kilo's command is a script that starts the real program, so their whole group has to be ended.
      detached: true,
    });
    this.children.push(child);
    return child;
  }

  /** A headless turn, in the conversation that `resume --json` named, or else in a new one. */
  async run(start: { argv?: string[]; directory?: string }, prompt: string, ...steps: Step[]) {
    this.model.script(prompt, ...steps);
    const { argv = [], directory = this.repo.root } = start;
    const { exited, stdout, stderr } = this.spawn(["run", ...argv.slice(1), prompt], directory);
    const [exitCode, ...output] = await Promise.all([exited, stdout.text(), stderr.text()]);
    return { exitCode, output: output.join("") };
  }

  /** Starts the server that opencode's own screens talk to, and returns a way to send it requests. */
  async serve() {
    const { stdout } = this.spawn(["serve", "--hostname", "127.0.0.1", "--port", String(freePort())], this.repo.root);
    let output = "";
    for await (const chunk of stdout.values({ preventCancel: true })) {
      output += Buffer.from(chunk);
      const url = /(http:\S+)\n/.exec(output)?.[1];
      if (!url) continue;
      return async (path: string, body: object = {}, method = "POST") => {
        const headers = { "content-type": "application/json" };
        const sent = method === "GET" ? undefined : JSON.stringify(body);
        return JSON.parse(await (await fetch(url + path, { method, headers, body: sent })).text());
      };
    }
    throw new Error(`${this.name} did not start\n${output}`);
  }

  /** The conversation in the model's latest request that was not for a title or a summary. */
  seen(): string {
    return JSON.stringify(this.model.requests.findLast(({ tools }) => tools?.length)?.messages);
  }

  async stop(): Promise<void> {
    for (const { pid, exitCode, signalCode } of this.children)
      if (exitCode === null && !signalCode) process.kill(-pid, "SIGKILL");
    await Promise.all(this.children.map(({ exited }) => exited));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
    this.model[Symbol.dispose]();
    this.repo[Symbol.dispose]();
  }
}

/** Given port 0, opencode tries its usual port first. */
function freePort(): number {
  const listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data: () => undefined } });
  const { port } = listener;
  listener.stop(true);
  return port;
}
