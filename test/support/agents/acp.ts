import type { ContentBlock } from "@agentclientprotocol/sdk";
import { type Sandbox, sandbox } from "../sandbox";
import { result } from "../scenarios/sending";

interface Logged {
  method: string;
  params: { prompt?: ContentBlock[]; value?: string };
}

export function userConfig(repo: Sandbox, config: object): void {
  repo.write({ [`${repo.home}/.config/mendcode/config.yaml`]: JSON.stringify(config) });
}

/** A project whose user has these scripted ACP agents, each with its quirks. `send` goes to the first. */
export function acpSite(agents: Record<string, string[]> = { ant: [] }, repo = sandbox({ "a.txt": "one\ntwo\n" })) {
  const [first = ""] = Object.keys(agents);
  const acp = Object.fromEntries(
    Object.entries(agents).map(([name, quirks]) => {
      repo.write({ [`${repo.home}/${name}/log`]: "" });
      return [name, [process.execPath, `${import.meta.dir}/acp-agent.ts`, `${repo.home}/${name}`, ...quirks]];
    }),
  );
  const config = { acp, edit: { enabled: true } };
  userConfig(repo, config);
  const log = (name = first) => Bun.JSONL.parse(repo.read(`${repo.home}/${name}/log`)) as Logged[];
  const prompt = (name = first) => log(name).at(-1)?.params.prompt ?? [];
  return {
    repo,
    config,
    log,
    /** The newest prompt as the agent got it. */
    prompt,
    /** The text that came ahead of that prompt. */
    told: (name = first) =>
      prompt(name)
        .slice(0, -1)
        .map((block) => (block.type === "text" ? block.text : ""))
        .join(""),
    /** How the agent's newest session was opened. */
    opened: () => log().findLast(({ method }) => /new|load/.test(method))?.method,
    send: (script: string, ...flags: string[]) => result(repo, "send", script, "--agent", first, ...flags),
    [Symbol.dispose]: () => repo[Symbol.dispose](),
  };
}
