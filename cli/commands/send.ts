import { command, UsageError } from "../command";

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode send"],
  async run() {
    throw new UsageError("`send` is not available yet.");
  },
});
