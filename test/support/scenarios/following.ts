import { BINARY, type Sandbox } from "../sandbox";
import { until } from "./recording";

/** `show --follow`, running until the test ends. */
export function follower(repo: Sandbox, ...flags: string[]) {
  const output = `${repo.base}/followed-${crypto.randomUUID()}`;
  repo.write({ [output]: "" });
  const argv = [BINARY, "show", "--follow", ...flags];
  const child = Bun.spawn(argv, { cwd: repo.root, env: repo.env, stdout: Bun.file(output), stderr: "ignore" });
  const text = () => repo.read(output);
  return {
    text,
    lines: () => Bun.JSONL.parse(text()),
    shows: (wanted: string) =>
      until(
        () => text().includes(wanted),
        () => `${wanted} in ${text()}`,
      ),
    [Symbol.asyncDispose]: () => child[Symbol.asyncDispose](),
  };
}
