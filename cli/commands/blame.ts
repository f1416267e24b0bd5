import { command, UsageError } from "../command";

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode blame"],
  async run() {
    throw new UsageError("`blame` is not available yet.");
  },
});
