import { command, UsageError } from "../command";

export default command({
  usage: "",
  maxArgs: 0,
  options: {},
  examples: ["mendcode cancel"],
  async run() {
    throw new UsageError("`cancel` is not available yet.");
  },
});
