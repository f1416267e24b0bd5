import { command, UsageError } from "../command";

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode compact"],
  async run() {
    throw new UsageError("`compact` is not available yet.");
  },
});
