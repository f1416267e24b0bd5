import { command, UsageError } from "../command";

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode fetch"],
  async run() {
    throw new UsageError("`fetch` is not available yet.");
  },
});
