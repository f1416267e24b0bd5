import { command, UsageError } from "../command";

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode search"],
  async run() {
    throw new UsageError("`search` is not available yet.");
  },
});
