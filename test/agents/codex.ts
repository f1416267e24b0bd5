import { mkdirSync, realpathSync, rmSync } from "node:fs";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import type { Subprocess } from "bun";
import { callWithText, ResponsesServer, type Step } from "../support/agents/responses-server";
import { type Sandbox, sandbox } from "../support/sandbox";
import { inTime, until } from "../support/scenarios/recording";
import { programPath } from "./programs";

export const TRUST_HOOKS = "--dangerously-bypass-hook-trust";

/** Current models call their tools from a script. */
const script = (tool: string, input: unknown) =>
  callWithText("exec", `text(await tools.${tool}(${JSON.stringify(input)}));`);
export const shell = (cmd: string) => script("exec_command", { cmd, yield_time_ms: 30_000 });
export const patchAdding = (path: string) => `*** Begin Patch\n*** Add File: ${path}\n+new\n*** End Patch\n`;
export const addFile = (path: string) => script("apply_patch", patchAdding(path));

const config = (url: string, root: string) => `model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
web_search = "disabled"
[analytics]
enabled = false
[feedback]
enabled = false
[features]
plugins = false
apps = false
daemon_updates = false
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
[projects."${root}"]
trust_level = "trusted"
`;

/** The real Codex in a scratch project where `mendcode init` has run, with a scripted model. */
export class Codex {
  readonly model = new ResponsesServer();
  readonly env: Record<string, string | undefined>;
  readonly home: string;
  /** Options of `codex exec`. */
  flags = [TRUST_HOOKS];
  thread: string | undefined;
  private cwd: string;
  /** What `mendcode resume` last gave, after the program's name. */
  private resumed: string[] | undefined;
  private readonly children: Subprocess[] = [];
  /** The daemon's, which lies outside the scratch folder. */
  private socket: string | undefined;
  readonly repo: Sandbox;

  /** A `shared` project is another agent's, which disposes of it. */
  constructor(private readonly shared?: Sandbox) {
    this.repo = shared ?? sandbox({ "greet.txt": "hello\n" });
    const { base, home, root, env } = this.repo;
    this.cwd = root;
    this.home = `${home}/.codex`;
    mkdirSync(`${base}/tmp`, { recursive: true });
    this.env = { ...env, TMPDIR: `${base}/tmp`, SCRIPTED_KEY: "dummy-key" };
    this.repo.write({ [`${this.home}/config.toml`]: config(this.model.url, root) });
    this.repo.json("init", "--agent", "codex");
  }

  /** Later prompts run the command that `mendcode resume` gives, made headless. */
  resume(...args: string[]) {
    const ready = this.repo.json("resume", ...args);
    this.resumed = ready.argv.slice(1);
    this.cwd = ready.directory;
    return ready;
  }

  /** Later prompts go to that thread, or to a new one. */
  switchTo(thread: string | undefined, cwd = this.cwd): void {
    this.cwd = cwd;
    this.thread = thread;
    this.resumed = undefined;
  }

  logs(): string[] {
    return [...new Bun.Glob("sessions/**/*.jsonl").scanSync({ cwd: this.home, absolute: true })].sort();
  }

  private spawn(...args: string[]) {
    const options = { cwd: this.cwd, env: this.env, detached: true };
    const child = Bun.spawn([programPath("codex"), ...args], { ...options, stdio: ["pipe", "pipe", "pipe"] });
    this.children.push(child);
    return child;
  }

  /** Sends a prompt in a process of its own that continues the conversation. */
  start(prompt: string, ...steps: Step[]) {
    this.model.script(prompt, ...steps);
    const conversation = this.resumed ?? (this.thread ? ["resume", this.thread] : []);
    const child = this.spawn("exec", "--json", ...this.flags, ...conversation, prompt);
    child.stdin.end();
    const done = Promise.all([child.exited, child.stdout.text(), child.stderr.text()]).then(([exitCode, ...output]) => {
      this.thread = /"thread_id":"(.+?)"/.exec(output[0])?.[1] ?? this.thread;
      return { exitCode, output: output.join("") };
    });
    return { child, done };
  }

  /** A whole turn, which has to succeed. */
  async ask(prompt: string, ...steps: Step[]): Promise<void> {
    const { exitCode, output } = await this.start(prompt, ...steps).done;
    if (exitCode !== 0) throw new Error(`Codex exited ${exitCode}\n${output}`);
  }

  /** A private app server, for a test that answers its questions. */
  connect() {
    const child = this.spawn("app-server");
    const inbox = [];
    createInterface(Readable.fromWeb(child.stdout)).on("line", (line) => inbox.push(JSON.parse(line)));
    const send = (message: object) => child.stdin.write(`${JSON.stringify(message)}\n`);
    const take = async (isWanted) => {
      await until(
        () => inbox.some(isWanted),
        () => JSON.stringify(inbox.slice(-5)),
      );
      return inbox.splice(inbox.findIndex(isWanted), 1)[0];
    };
    return {
      send,
      kill: () => process.kill(-child.pid, "SIGKILL"),
      next: (method: string) => take((message) => message.method === method),
      async request(method: string, params: object) {
        const id = crypto.randomUUID();
        send({ id, method, params });
        return (await take((message) => message.id === id)).result;
      },
    };
  }

  /** Does what the screen does, through a private app server. A string is a notification to wait for. */
  async request(...steps: ([method: string, params: object] | string | (() => Promise<void>))[]) {
    const child = this.spawn("app-server");
    const reader = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
    let received = "";
    const receive = async (start: string) => {
      for (;;) {
        const line = received
          .split("\n")
          .slice(0, -1)
          .find((text) => text.includes(start));
        if (line) return JSON.parse(line);
        const { value, done } = await inTime(reader.read(), `${start} from the app server`);
        if (done) throw new Error(`The app server ended before ${start}\n${await child.stderr.text()}`);
        received += value;
      }
    };
    const hello: [string, object] = ["initialize", { clientInfo: { name: "test", version: "0" } }];
    const answers = [];
    for (const [id, step] of [hello, ...steps].entries()) {
      if (typeof step === "function") await step();
      else if (typeof step === "string") await receive(`"method":"${step}"`);
      else {
        child.stdin.write(`${JSON.stringify({ id, method: step[0], params: step[1] })}\n`);
        answers.push(await receive(`"id":${id},`));
        if (answers.at(-1).error) throw new Error(JSON.stringify(answers.at(-1).error));
      }
    }
    child.stdin.end();
    await child.exited;
    return answers.at(-1).result;
  }

  /** The screen runs its threads here. Left to itself, it would start a daemon and an updater that outlive the test. */
  async startDaemon(): Promise<void> {
    this.spawn("app-server", "--listen", "unix://");
    const link = `${this.home}/app-server-control/app-server-control.sock`;
    await until(() => this.repo.exists(link));
    this.socket = realpathSync(link);
  }

  /** Saves what Codex's own review of the hooks would, as the user of this scratch home. */
  async approveHooks(): Promise<void> {
    const { data } = await this.request(["hooks/list", { cwds: [this.repo.root] }]);
    const entries = data[0].hooks.map(
      ({ key, currentHash }: Record<string, string>) => `[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`,
    );
    const file = `${this.home}/config.toml`;
    const config = this.repo.read(file);
    this.repo.write({ [file]: config + entries.filter((entry: string) => !config.includes(entry)).join("") });
    this.flags = [];
  }

  async [Symbol.asyncDispose](): Promise<void> {
    // The launcher and the program that it starts are one process group.
    for (const { pid, exitCode, signalCode } of this.children)
      if (exitCode === null && signalCode === null) process.kill(-pid, "SIGKILL");
    await Promise.all(this.children.map(({ exited }) => exited));
    if (this.socket) rmSync(this.socket, { force: true });
    this.model[Symbol.dispose]();
    if (!this.shared) this.repo[Symbol.dispose]();
  }
}
