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

const AGENT = `${import.meta.dir}/acp-agent.ts`;

/** The command line of a build of the agent that starts in less than half the time, for tests that start it often. */
export function quickAgent(repo: Sandbox): string[] {
  const folder = `${repo.base}/agent`;
  repo.ok([process.execPath, "build", "--target=bun", "--minify", "--bytecode", `--outdir=${folder}`, AGENT]);
  return ["env", "BUN_JSC_useJIT=0", process.execPath, `${folder}/acp-agent.js`];
}

/** A project whose user has these scripted ACP agents, each with its quirks. `send` goes to the first. */
export function acpSite(
  agents: Record<string, string[]> = { ant: [] },
  repo = sandbox({ "a.txt": "one\ntwo\n" }),
  program = [process.execPath, AGENT],
) {
  const [first = ""] = Object.keys(agents);
  const acp = Object.fromEntries(
    Object.entries(agents).map(([name, quirks]) => {
      repo.write({ [`${repo.home}/${name}/log`]: "" });
      return [name, [...program, `${repo.home}/${name}`, ...quirks]];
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
