import { command, UsageError } from "../command";

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode browse"],
  async run() {
    throw new UsageError("`browse` is not available yet.");
  },
});
