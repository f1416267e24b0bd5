import type { Subprocess } from "bun";
import { call, ModelServer, type Step } from "../support/agents/model-server";
import { sandbox } from "../support/sandbox";
import { until } from "../support/scenarios/recording";
import { programPath } from "./programs";

const nodeVersion = Bun.which("node") ? Bun.spawnSync(["node", "--version"]).stdout.toString().trim() : "0.0.0";
/** pi does not start on a Node older than it declares, but it does on Bun. */
export const COMMAND = [Bun.semver.satisfies(nodeVersion, ">=22.19") ? "node" : process.execPath, programPath("pi")];

export const shell = (command: string) => call("bash", { command });
export const write = (path: string, content: string) => call("write", { path, content });

interface Output {
  type: string;
  id?: string;
  success?: boolean;
  method?: string;
  message?: unknown;
  data?: { sessionFile?: string; messages?: { entryId: string; text: string }[] };
}

/** One running pi, driven through its RPC mode. */
export class RunningPi {
  private readonly outputs: Output[] = [];

  constructor(
    readonly child: Subprocess<"pipe", "pipe", "inherit">,
    private readonly model: ModelServer,
  ) {
    void this.collect();
  }

  private async collect(): Promise<void> {
    let pending = "";
    for await (const chunk of this.child.stdout.pipeThrough(new TextDecoderStream())) {
      const lines = (pending + chunk).split("\n");
      pending = lines.pop() ?? "";
      this.outputs.push(...lines.map((line): Output => JSON.parse(line)));
    }
  }

  private async next(from: number, matches: (output: Output) => boolean): Promise<Output | undefined> {
    const since = () => this.outputs.slice(from);
    await until(
      () => since().some(matches) || this.child.exitCode !== null,
      () => `pi, after ${JSON.stringify(since().slice(-3))}`,
    );
    const broken = this.outputs.find(({ type }) => type === "extension_error");
    if (broken) throw new Error(JSON.stringify(broken));
    return since().find(matches);
  }

  /** An RPC command that has to succeed. */
  async send(type: string, fields: object = {}): Promise<Output["data"]> {
    const id = crypto.randomUUID();
    this.child.stdin.write(`${JSON.stringify({ id, type, ...fields })}\n`);
    const response = await this.next(0, (output) => output.type === "response" && output.id === id);
    if (!response?.success) throw new Error(JSON.stringify(response) ?? `pi exited ${this.child.exitCode}`);
    return response.data;
  }

  async settled(start: () => Promise<unknown>): Promise<void> {
    const from = this.outputs.length;
    await start();
    await this.next(from, ({ type }) => type === "agent_settled");
  }

  /** A whole turn. Returns the messages of the model's last request, as JSON. */
  async ask(message: string, ...steps: Step[]): Promise<string> {
    this.model.script(message, ...steps);
    await this.settled(() => this.send("prompt", { message }));
    return JSON.stringify(this.model.requests.at(-1)?.messages);
  }

  /** Answers the next question, after `meanwhile` has run with the question open. */
  async answer(confirmed: boolean, meanwhile: () => unknown): Promise<void> {
    const question = await this.next(this.outputs.length, ({ method }) => method === "confirm");
    // pi answers this only once the handlers of the dialog's opening have let it go on.
    await this.send("get_state");
    await meanwhile();
    this.child.stdin.write(`${JSON.stringify({ type: "extension_ui_response", id: question?.id, confirmed })}\n`);
  }

  /** Returns what the user is shown. */
  async command(message: string): Promise<string> {
    const from = this.outputs.length;
    await this.send("prompt", { message });
    return String((await this.next(from, ({ type }) => type === "extension_ui_request"))?.message);
  }

  async log(): Promise<string> {
    return (await this.send("get_state"))?.sessionFile ?? "";
  }

  async quit(): Promise<void> {
    await this.child.stdin.end();
    await this.child.exited;
  }
}

/** The real pi in a scratch project where `mendcode init` has run, with a scripted model. */
export class Pi {
  readonly model = new ModelServer();
  readonly repo = sandbox({ "greet.txt": "hello\n" });
  readonly folder = `${this.repo.home}/.pi/agent`;
  readonly env = { ...this.repo.env, TMPDIR: this.repo.base, PI_OFFLINE: "1", PI_TELEMETRY: "0" };
  private readonly children: Subprocess[] = [];

  constructor() {
    const models = [{ id: "scripted", reasoning: true, input: ["text", "image"], contextWindow: 1_000_000 }];
    const local = { baseUrl: this.model.url, api: "anthropic-messages", apiKey: "dummy-key", models };
    const settings = { defaultProvider: "local", defaultModel: "scripted", compaction: { keepRecentTokens: 200 } };
    this.repo.write({
      [`${this.folder}/models.json`]: JSON.stringify({ providers: { local } }),
      [`${this.folder}/settings.json`]: JSON.stringify(settings),
      [`${this.folder}/trust.json`]: JSON.stringify({ [this.repo.base]: true }),
    });
    this.repo.json("init", "--agent", "pi");
  }

  start(args: string[] = [], cwd = this.repo.root): RunningPi {
    const argv = [...COMMAND, "--mode", "rpc", ...args];
    const child = Bun.spawn(argv, { cwd, env: this.env, stdin: "pipe", stdout: "pipe", stderr: "inherit" });
    this.children.push(child);
    return new RunningPi(child, this.model);
  }

  /** One turn in print mode, which unlike RPC takes `@file` arguments. */
  async print(args: string[], cwd = this.repo.root): Promise<void> {
    const options = { cwd, env: this.env };
    const child = Bun.spawn([...COMMAND, "--print", ...args], { ...options, stdio: ["ignore", "ignore", "pipe"] });
    this.children.push(child);
    const [exitCode, output] = await Promise.all([child.exited, child.stderr.text()]);
    if (exitCode !== 0) throw new Error(`pi exited ${exitCode}\n${output}`);
  }

  /** Starts what `mendcode resume` would. */
  resume(cwd = this.repo.root): RunningPi {
    const { argv, directory } = this.repo.json("-C", cwd, "resume");
    return this.start(argv.slice(1), directory);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const child of this.children) child.kill("SIGKILL");
    await Promise.all(this.children.map(({ exited }) => exited));
    this.model[Symbol.dispose]();
    this.repo[Symbol.dispose]();
  }
}
