import { command, UsageError } from "../command";

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode edit"],
  async run() {
    throw new UsageError("`edit` is not available yet.");
  },
});
