import { command, UsageError } from "../command";

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode completions"],
  async run() {
    throw new UsageError("`completions` is not available yet.");
  },
});
