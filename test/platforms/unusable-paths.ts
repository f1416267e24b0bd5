/** Names that Linux allows, and that would reach another file, a stream or a device on Windows. */
export const UNUSABLE_PATHS = ["..\\out.txt", "C:out.txt", "kept.txt:stream", "d/aux.c", "secrets.json.", "what?"];
