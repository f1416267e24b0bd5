import { profileOf } from "./opencode";

export const profile = profileOf("kilo");
