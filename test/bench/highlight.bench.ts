/** What colour adds to `diff`: loading the highlighter for a small diff, and no more than its limits for a huge one. */
import { BINARY, sandbox } from "../support/sandbox";
import { PAIRS, Pairs, type Row, timeProcess, WARM_UP } from "./timing";

const SIZES = [
  { name: "10 changed lines", files: 1, lines: 10 },
  { name: "1,000 changed lines", files: 10, lines: 100 },
  { name: "100,000 changed lines", files: 100, lines: 1000 },
];

export default function benchHighlighting(): Row[] {
  const pairs = new Pairs();
  for (const { name, files, lines } of SIZES) {
    const version = (limit: number) => {
      const code = Array.from({ length: lines }, (_, at) => `export const row${at} = fetchRows("table", ${limit});\n`);
      return Object.fromEntries(Array.from({ length: files }, (_, at) => [`${at}.ts`, code.join("")]));
    };
    using repo = sandbox(version(1));
    repo.turn("Raise the limit", version(2));
    const time = (color: number) => timeProcess(repo, ["env", `FORCE_COLOR=${color}`, BINARY, "diff"]);
    for (let round = 0; round < WARM_UP + PAIRS; round++) pairs.add(`${name}: coloured ÷ plain`, time(1), time(0));
  }
  return pairs.rows();
}
