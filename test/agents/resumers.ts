/** How resume-differential.test.ts drives each agent. To test one more, add an entry to `RESUMERS`. */
import * as google from "../support/agents/gemini-model";
import * as anthropic from "../support/agents/model-server";
import * as openai from "../support/agents/responses-server";
import type { ScriptedServer } from "../support/agents/scripted-server";
import { blocksIn, systemIn } from "../support/agents/vendor-rules";
import type { Sandbox } from "../support/sandbox";
import { spoken, until } from "../support/scenarios/recording";
import * as claudes from "./claude";
import * as codexes from "./codex";
import * as geminis from "./gemini";
import * as opencodes from "./opencode";
import * as pis from "./pi";

/** What `mendcode resume --json` prints. */
type Ready = { argv: string[]; directory: string; nativeId: string };

export interface Driver {
  rig: AsyncDisposable & { repo: Sandbox; model: ScriptedServer<unknown> };
  /** The parts of a scripted reply. */
  think(text: string): object[];
  say(text: string): object[];
  shell(command: string): object[];
  /** One turn, in a process of its own. `files` are attached in the agent's own way, or else named with `@`. */
  ask(ready: Ready | undefined, prompt: string, steps, files?: string[]): Promise<unknown>;
  compact(ready: Ready): Promise<unknown>;
  /** The newest request, as a flat list of all that the model reads. */
  request(): unknown[];
}

export interface Resumer {
  start(): Driver;
  /** Whether a mentioned file's content reaches the model, and not just its name. */
  pastesFiles: boolean;
  /** An entry of a request that holds signed or encrypted reasoning. */
  reasoning: RegExp;
  /** The entries that a rebuild may send at another place in the request, as docs/agents.md says. */
  mayMove?: RegExp;
}

/** A model that checks what its thinking comes after. */
const CHECKING_MODEL = "claude-opus-5-5";
const CODEX_SET_UP = /"role":"developer"|<environment_context>/;

const mentioning = (prompt: string, files: string[] = []) => [prompt, ...files.map((file) => `@${file}`)].join(" ");
const isImage = (file: string) => file.endsWith(".png");

const ANTHROPIC = { say: anthropic.say, think: (text: string) => anthropic.think(text, btoa(text)) };

function messagesRequest({ requests }: anthropic.ModelServer): unknown[] {
  const request = requests.findLast(({ tools }) => tools?.length);
  const blocks = request.messages.flatMap(({ role, content }) =>
    blocksIn(content).map((block) => ({ role, ...block })),
  );
  return [{ model: request.model }, ...systemIn(request), ...request.tools, ...blocks];
}

function claude(): Driver {
  const rig = new claudes.Claude();
  const ask = (ready, prompt, steps, files?) => {
    if (ready) rig.openWith(ready.nativeId, ...ready.argv.slice(1));
    return rig.ask(mentioning(prompt, files), ...steps);
  };
  const compact = (ready) => ask(ready, "/compact", []);
  return { rig, ...ANTHROPIC, shell: claudes.shell, ask, compact, request: () => messagesRequest(rig.model) };
}

function codex(): Driver {
  const rig = new codexes.Codex();
  return {
    rig,
    think: openai.think,
    say: openai.say,
    shell: codexes.shell,
    ask(ready, prompt, steps, files = []) {
      rig.switchTo(ready?.nativeId);
      rig.flags = [...files.filter(isImage).map((file) => `--image=${file}`), codexes.TRUST_HOOKS];
      return rig.ask(mentioning(prompt, files), ...steps);
    },
    compact: ({ nativeId: threadId }) =>
      rig.request(["thread/resume", { threadId }], ["thread/compact/start", { threadId }], "turn/completed"),
    request() {
      const { model, instructions, tools, input } = rig.model.requests.at(-1);
      // Codex makes up the ids of what it adds itself anew for each thread.
      const items = input.map((item) => (/^item_/.test(item.id) ? item : { ...item, id: undefined }));
      return [{ model, instructions, tools }, ...items];
    },
  };
}

function gemini(): Driver {
  const rig = new geminis.Gemini();
  rig.modelName = "gemini-3.1-pro-preview";
  const ask = (ready, prompt, steps, files = []) => {
    // Without its screen it passes over a mentioned image, so the model reads that.
    const reads = files.filter(isImage).map((file_path) => google.call("read_file", { file_path }));
    return rig.run(ready ?? { argv: [], directory: rig.repo.root }, mentioning(prompt, files), [...reads, ...steps]);
  };
  return {
    rig,
    think: google.think,
    say: google.say,
    shell: geminis.shell,
    ask,
    // Without its screen it compacts only by itself, when a reply says that the context is nearly full.
    compact(ready) {
      rig.model.promptTokens = 900_000;
      const shrink = async () => {
        rig.model.promptTokens = 100;
        return google.say("Room is made.");
      };
      return ask(ready, "Make room", [geminis.shell("true"), shrink]);
    },
    request() {
      const { systemInstruction, tools, contents } = rig.model.requests.at(-1);
      const parts = contents.flatMap(({ role, parts }) => parts.map((part) => ({ role, ...part })));
      return [{ systemInstruction, tools }, ...parts];
    },
  };
}

/** One server does all the turns, since a start takes seconds. It reads the conversation anew for each prompt. */
function opencode(): Driver {
  const rig = new opencodes.Opencode();
  const { repo, model } = rig;
  const config = `${repo.home}/.config/opencode/opencode.json`;
  repo.write({ [config]: repo.read(config).replaceAll("model-1", CHECKING_MODEL) });
  const serving = rig.serve();
  const fileOf = (name: string) => ({
    type: "file",
    filename: name,
    mime: isImage(name) ? "image/png" : "text/plain",
    url: `file://${repo.root}/${name}`,
  });
  return {
    rig,
    ...ANTHROPIC,
    shell: opencodes.shell,
    async ask(ready, text, steps, files = []) {
      const post = await serving;
      model.script(text, ...steps);
      const id = ready?.nativeId ?? (await post("/session")).id;
      await post(`/session/${id}/message`, { parts: [{ type: "text", text }, ...files.map(fileOf)] });
      await until(() => !repo.json("status").running);
    },
    async compact({ nativeId }) {
      const post = await serving;
      await post(`/session/${nativeId}/summarize`, { providerID: "scripted", modelID: CHECKING_MODEL });
      await until(() => spoken(repo).includes("notice: Conversation compacted"));
    },
    request: () => messagesRequest(model),
  };
}

function pi(): Driver {
  const rig = new pis.Pi();
  const providers = { anthropic: { baseUrl: rig.model.url, apiKey: "dummy-key" } };
  const settings = {
    defaultProvider: "anthropic",
    defaultModel: CHECKING_MODEL,
    compaction: { keepRecentTokens: 200 },
  };
  rig.repo.write({
    [`${rig.folder}/models.json`]: JSON.stringify({ providers }),
    [`${rig.folder}/settings.json`]: JSON.stringify(settings),
  });
  return {
    rig,
    ...ANTHROPIC,
    shell: pis.shell,
    async ask(ready, prompt, steps, files = []) {
      rig.model.script(prompt, ...steps);
      await rig.print([...(ready?.argv.slice(1) ?? []), ...files.map((file) => `@${file}`), prompt]);
    },
    async compact({ argv }) {
      const running = rig.start(argv.slice(1));
      await running.send("compact");
      await running.quit();
    },
    request: () => messagesRequest(rig.model),
  };
}

const ANTHROPIC_REASONING = /"signature":/;

export const RESUMERS: Record<string, Resumer> = {
  claude: { start: claude, pastesFiles: true, reasoning: ANTHROPIC_REASONING },
  codex: { start: codex, pastesFiles: false, reasoning: /"encrypted_content":/, mayMove: CODEX_SET_UP },
  gemini: { start: gemini, pastesFiles: true, reasoning: /"thoughtSignature":/ },
  opencode: { start: opencode, pastesFiles: true, reasoning: ANTHROPIC_REASONING },
  pi: { start: pi, pastesFiles: true, reasoning: ANTHROPIC_REASONING },
};
