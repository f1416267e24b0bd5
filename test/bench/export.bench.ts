/** Exporting a 100 MB conversation against a 10 MB one: time should grow with the size, and memory should not. */
import { statSync } from "node:fs";
import { BINARY, type Sandbox, sandbox } from "../support/sandbox";
import { call, numbered, reply, talk } from "../support/scenarios/export";
import { median, peakMegabytes, type Row, timeProcess } from "./timing";

const CALLS_A_TURN = 20;
const OUTPUT = numbered("A line of <output> from a build, with some length to it:", 820);

/** Each turn is about 1 MB. */
function sessionOf(turns: number): Sandbox {
  const repo = sandbox({ "a.txt": "0\n" });
  for (let turn = 1; turn <= turns; turn++) {
    const calls = Array.from({ length: CALLS_A_TURN }, () => call("Bash", { command: "make" }, OUTPUT));
    talk(repo, `Build ${turn}`, [...calls, reply(`Built **${turn}**.`)], { "a.txt": `${turn}\n` });
  }
  return repo;
}

export default function benchExport(): Row[] {
  using small = sessionOf(10);
  using large = sessionOf(100);
  return ["json", "markdown", "html"].flatMap((format) => {
    const argv = [BINARY, "export", "--format", format, "--full", "--force", "-o", "out"];
    const pairs = [1, 2, 3].map(() => [timeProcess(large, argv), timeProcess(small, argv)] as const);
    if (statSync(`${large.root}/out`).size < 100 * CALLS_A_TURN * OUTPUT.length)
      throw new Error(`the ${format} export is not whole`);
    const [peak, smallPeak] = [peakMegabytes(large, argv), peakMegabytes(small, argv)];
    return [
      {
        measure: `${format}: time, 100 MB ÷ 10 MB`,
        ms: Math.round(median(pairs.map(([ours]) => ours))),
        "baseline ms": Math.round(median(pairs.map(([, baseline]) => baseline))),
        value: median(pairs.map(([ours, baseline]) => ours / baseline)),
        atMost: 12,
      },
      { measure: `${format}: peak memory, 100 MB ÷ 10 MB`, value: peak / smallPeak, atMost: 2 },
      { measure: `${format}: peak memory for 100 MB, in MB`, value: peak },
    ];
  });
}
