/** After `mend`, only numbers and flags make a command: "mend undo handling in the editor" is a prompt. */
export const OUR_COMMAND =
  /^(?:\/(undo|redo|timeline)((?: +\S+){0,8})|mend (undo|redo|timeline)((?: +(?:\d+|--[a-z-]+)){0,8}))$/;

/** The words of a prompt that is one of our commands: `/undo 2` and `mend undo 2` both give `["undo", "2"]`. */
export function ourCommand(text: string): string[] | undefined {
  const found = OUR_COMMAND.exec(text.trim());
  return found ? `${found[1] ?? found[3]}${found[2] ?? found[4]}`.split(/ +/) : undefined;
}
