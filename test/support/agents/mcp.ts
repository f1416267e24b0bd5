import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { BINARY, type Sandbox } from "../sandbox";
import type { HookSession } from "./hooks";

/** The SDK's client on `mendcode mcp`. The test's process starts it, as it does hooks, and so stands for the agent. */
export async function connect(repo: Sandbox, [command = "", ...args] = [BINARY, "mcp"]) {
  const client = new Client({ name: "test", version: "0" });
  const transport = new StdioClientTransport({
    command,
    args,
    cwd: repo.root,
    env: repo.env as Record<string, string>,
  });
  await client.connect(transport);
  /** A result's JSON, or `{ error }`. */
  const call = async (name: string, input: Record<string, unknown> = {}) => {
    const { content } = await client.callTool({ name, arguments: input });
    return JSON.parse(content[0]?.type === "text" ? content[0].text : "");
  };
  return {
    client,
    pid: transport.pid,
    call,
    /** How the agent stands to each session that it sees. */
    async seen(): Promise<Record<string, string>> {
      const { sessions, error } = await call("list_sessions");
      if (error) throw new Error(error.message);
      return Object.fromEntries(sessions.map(({ id, access }: Record<string, string>) => [id, access]));
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}

/** The command of an agent in a process of its own, which reports a prompt and then starts the server. */
export function agentProcess(repo: Sandbox, agent: HookSession, prompt: string): string[] {
  const script = `${repo.base}/${agent.nativeId}.sh`;
  repo.write({
    [`${script}.json`]: agent.payload("UserPromptSubmit", { prompt }),
    [script]: `"$1" hook claude < "$0.json" > "$0.answer"\n"$1" mcp\nexit\n`,
  });
  return ["sh", script, BINARY];
}
