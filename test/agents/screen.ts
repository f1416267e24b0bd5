export { startScreen } from "../support/screen";
