import { HookSession } from "../agents/hooks";
import { type Sandbox, sandbox } from "../sandbox";

/** The exit status and the JSON of a command whose checks may fail. */
export function outcome(repo: Sandbox, ...args: string[]) {
  const { exitCode, stdout } = repo.run("--json", ...args);
  return { status: exitCode, ...JSON.parse(stdout) };
}

/** One field of each turn in a replay's result. */
export function column(report: { turns: Record<string, unknown>[] }, field: string): unknown[] {
  return report.turns.map((turn) => turn[field]);
}

/** A session whose turn N writes N to the file `n`. */
export function counting(turns: number): Sandbox {
  const repo = sandbox({ n: "0\n", "src/a.txt": "a\n" });
  for (let turn = 1; turn <= turns; turn++) repo.turn(`Count to ${turn}`, `echo ${turn} > n`);
  return repo;
}

export function turnWithoutSnapshot(repo: Sandbox, prompt: string, script: string): void {
  const config = `${repo.home}/.config/mendcode/config.yaml`;
  repo.write({ [config]: "snapshot: false\n" });
  repo.turn(prompt, script);
  repo.write({ [config]: null });
}

/** Records a turn that writes "first call" and then "second call" to `n`, and undoes the second. */
export function partlyUndoneTurn(repo: Sandbox): string {
  const agent = new HookSession(repo);
  const session = agent.prompt("Two calls");
  agent.write({ n: "first call\n" });
  agent.write({ n: "second call\n" });
  agent.stop();
  repo.json("undo", "--part", "2");
  return session;
}
