import { command, UsageError } from "../command";

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode recap"],
  async run() {
    throw new UsageError("`recap` is not available yet.");
  },
});
