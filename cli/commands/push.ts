import { command, UsageError } from "../command";

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode push"],
  async run() {
    throw new UsageError("`push` is not available yet.");
  },
});
