import { command, UsageError } from "../command";

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode fanout"],
  async run() {
    throw new UsageError("`fanout` is not available yet.");
  },
});
