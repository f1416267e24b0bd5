import { savedStore } from "./store";

export const diffLayout = savedStore<"split" | "unified">(localStorage, "layout", "unified");
export const theme = savedStore<"system" | "light" | "dark">(localStorage, "theme", "system");
/** Single keys get in the way of speech input, so they can be turned off. */
export const keysAreOn = savedStore(localStorage, "keys", true);
