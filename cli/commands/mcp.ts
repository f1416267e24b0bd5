import { command, UsageError } from "../command";

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode mcp"],
  async run() {
    throw new UsageError("`mcp` is not available yet.");
  },
});
