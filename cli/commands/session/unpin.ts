import { pinCommand } from "./pin";

export default pinCommand(false);
