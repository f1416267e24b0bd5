/**
 * A small ACP agent, run as a program with a folder for its state and then its quirks. The last text of a prompt is
 * its script, one order on each line. WHO stands for its name. It logs the requests that it gets.
 */
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";

const [state = "", ...quirks] = process.argv.slice(2);
const { session } = acp.methods.agent;
const has = (quirk: string) => quirks.includes(quirk);
const log = (method: string, params: unknown) =>
  appendFileSync(`${state}/log`, `${JSON.stringify({ method, params })}\n`);
let cancelled = Promise.withResolvers<void>();

function configOptions(currentValue = "small"): acp.SessionConfigOption[] {
  const options = ["small", "large"].map((value) => ({ value, name: value }));
  return has("plain") ? [] : [{ id: "m", name: "Model", category: "model", type: "select", currentValue, options }];
}

async function obey(client: acp.AgentContext, sessionId: string, order: string, rest: string) {
  const update = (update: acp.SessionUpdate) => client.notify("session/update", { sessionId, update });
  const say = (text: string) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
  const toolCallId = crypto.randomUUID();
  const command = { toolCallId, title: rest, kind: "execute", rawInput: { command: rest } } as const;
  const finish = () => update({ sessionUpdate: "tool_call_update", toolCallId, status: "completed" });
  const run = () => Bun.spawn(["sh", "-c", rest]).exited;
  const ask = async (toolCall: acp.ToolCallUpdate) => {
    const kinds = ["allow_always", "reject_always", ...(has("always") ? [] : ["allow_once", "reject_once"])];
    const options = (kinds as acp.PermissionOptionKind[]).map((kind) => ({ kind, optionId: kind, name: kind }));
    const { outcome } = await client.request("session/request_permission", { sessionId, toolCall, options });
    const answer = outcome.outcome === "selected" ? outcome.optionId : outcome.outcome;
    await say(answer);
    return answer.startsWith("allow");
  };
  const [file = "", content = ""] = rest.split(" ");
  const path = resolve(file);
  const tell = (error: Error) => say(error.message);
  switch (order) {
    case "say":
      return say(rest);
    case "run":
      await update({ sessionUpdate: "tool_call", ...command, status: "in_progress" });
      return run().then(finish);
    case "rush":
      await run();
      return update({ sessionUpdate: "tool_call", ...command, status: "completed" });
    case "ask":
      return (await ask(command)) && run().then(finish);
    case "ask-edit":
      return ask({ toolCallId, kind: "edit", locations: [{ path }] });
    case "write":
      return client.request("fs/write_text_file", { sessionId, path, content }).catch(tell);
    case "read":
      return client
        .request("fs/read_text_file", { sessionId, path, ...(content && { line: Number(content), limit: 1 }) })
        .then((read) => say(read.content), tell);
    case "junk":
      return process.stdout.write('Loading…\n{"level":"info"}\n[1,2]\nnull\n{"jsonrpc":\n\x00\xff\n');
    case "crash":
      console.error("Out of cheese");
      return process.exit(3);
    case "fail":
      throw acp.RequestError.internalError(undefined, rest);
  }
}

if (has("mute")) log("started", {});
if (has("deaf") || has("mute")) {
  process.on("SIGTERM", () => undefined);
  setInterval(() => undefined, 1000);
}

const app = acp
  .agent({ name: "scripted" })
  .onRequest("initialize", () => ({
    protocolVersion: has("future") ? 99 : acp.PROTOCOL_VERSION,
    agentCapabilities: has("plain")
      ? {}
      : { loadSession: true, promptCapabilities: { image: true, embeddedContext: true } },
    authMethods: [{ id: "web", name: "Browser", description: "Run `scripted login`" }],
  }))
  .onRequest(session.new, ({ method, params }) => {
    if (has("login")) throw acp.RequestError.authRequired();
    log(method, params);
    const sessionId = crypto.randomUUID();
    writeFileSync(`${state}/${sessionId}.session`, "");
    return { sessionId, configOptions: configOptions() };
  })
  .onRequest(session.load, async ({ method, params: { sessionId }, client }) => {
    const file = `${state}/${sessionId}.session`;
    if (!existsSync(file)) throw acp.RequestError.resourceNotFound(sessionId);
    log(method, { sessionId });
    await obey(client, sessionId, "say", `Replayed: ${readFileSync(file)}`);
    return { configOptions: configOptions() };
  })
  .onRequest(session.setConfigOption, ({ method, params }) => {
    log(method, params);
    return { configOptions: configOptions(String(params.value)) };
  })
  .onNotification(session.cancel, () => {
    if (!has("deaf")) cancelled.resolve();
  })
  .onRequest(session.prompt, async ({ method, params, client }) => {
    const { sessionId, prompt } = params;
    log(method, params);
    cancelled = Promise.withResolvers();
    const script = prompt.flatMap((block) => (block.type === "text" ? [block.text] : [])).at(-1) ?? "";
    appendFileSync(`${state}/${sessionId}.session`, script);
    const work = async (): Promise<acp.StopReason> => {
      for (const [, order = "", rest = ""] of script.matchAll(/^(\S+) ?(.*)$/gm)) {
        if (order === "stop") return rest as acp.StopReason;
        await obey(client, sessionId, order, rest.replaceAll("WHO", basename(state)));
      }
      return "end_turn";
    };
    return { stopReason: await Promise.race([work(), cancelled.promise.then(() => "cancelled" as const)]) };
  });

if (!has("mute")) {
  const input = Readable.toWeb(process.stdin) as unknown as ReadableStream<Uint8Array>;
  // Bun makes no bytecode of a program with an `await` at its top level.
  void app.connect(acp.ndJsonStream(Writable.toWeb(process.stdout), input)).closed.then(() => {
    if (!has("deaf")) process.exit(0);
  });
}
