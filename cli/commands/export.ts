import { command, UsageError } from "../command";

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode export"],
  async run() {
    throw new UsageError("`export` is not available yet.");
  },
});
