import { command, UsageError } from "../command";

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode bisect"],
  async run() {
    throw new UsageError("`bisect` is not available yet.");
  },
});
