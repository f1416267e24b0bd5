import { command, UsageError } from "../command";

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode queue"],
  async run() {
    throw new UsageError("`queue` is not available yet.");
  },
});
