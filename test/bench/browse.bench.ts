/** The browser on a session of 10,000 turns against one of 100: neither opening nor moving should feel the length. */
import { BINARY, type Sandbox, sandbox } from "../support/sandbox";
import { generateHistory } from "./history";
import { PAIRS, Pairs, type Row, WARM_UP } from "./timing";

const [LONG, SHORT] = [10_000, 100];
const MOVES = 50;

/** Milliseconds until the newest turn is previewed, and for moves that each wait for their turn's preview. */
async function timeBrowsing({ root, env }: Sandbox, turns: number): Promise<{ open: number; move: number }> {
  let output = "";
  let onOutput = () => {};
  const previewed = (turn: number) =>
    new Promise<void>((resolve, reject) => {
      onOutput = () => output.includes(`Turn ${turn}\x1b`) && resolve();
      child.exited.then(() => reject(new Error(`turn ${turn} was never shown:\n${output}`)));
    });
  const start = performance.now();
  const data = (_: unknown, bytes: Uint8Array) => {
    output += Buffer.from(bytes).toString("latin1");
    onOutput();
  };
  const child = Bun.spawn([BINARY, "browse"], { cwd: root, env, terminal: { cols: 160, rows: 50, data } });
  await previewed(turns);
  const opened = performance.now();
  for (let move = 1; move <= MOVES; move++) {
    output = "";
    child.terminal?.write("\x1b[A");
    await previewed(turns - move);
  }
  const moved = performance.now();
  child.kill();
  await child.exited;
  child.terminal?.close();
  return { open: opened - start, move: moved - opened };
}

export default async function benchBrowse(): Promise<Row[]> {
  using long = sandbox({ "a.txt": "0\n" });
  using short = sandbox({ "a.txt": "0\n" });
  await generateHistory(long, { turns: LONG });
  await generateHistory(short, { turns: SHORT });
  const pairs = new Pairs();
  for (let pair = 0; pair < WARM_UP + PAIRS; pair++) {
    const [ours, baseline] = [await timeBrowsing(long, LONG), await timeBrowsing(short, SHORT)];
    pairs.add("first frame, 10,000 ÷ 100 turns", ours.open, baseline.open);
    pairs.add(`${MOVES} moves, 10,000 ÷ 100 turns`, ours.move, baseline.move);
  }
  return pairs.rows(2);
}
