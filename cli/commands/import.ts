import { command, UsageError } from "../command";

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode import"],
  async run() {
    throw new UsageError("`import` is not available yet.");
  },
});
