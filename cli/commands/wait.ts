import { command, UsageError } from "../command";

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode wait"],
  async run() {
    throw new UsageError("`wait` is not available yet.");
  },
});
