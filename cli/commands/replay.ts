import { command, UsageError } from "../command";

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode replay"],
  async run() {
    throw new UsageError("`replay` is not available yet.");
  },
});
