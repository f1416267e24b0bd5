const TURNS = String.raw`\d+|\d+\.\.\d*|\.\.\d+`;
const NUMBERS_AND_FLAGS = `(?: +(?:${TURNS}|--[a-z-]+)){0,8}`;

/**
 * After `mend`, only numbers and flags make a command, and one word for a label: "mend undo handling in the editor" is
 * a prompt. The agents have their own `/diff` and `/fork`, so those come only with `mend`.
 */
export const OUR_COMMAND = new RegExp(
  String.raw`^(?:/((?:undo|redo|timeline)(?: +\S+){0,8})|mend ((?:undo|redo|timeline|diff|fork|label +\w[\w.-]*)${NUMBERS_AND_FLAGS}))$`,
);

/** The words of a prompt that is one of our commands: `/undo 2` and `mend undo 2` both give `["undo", "2"]`. */
export function ourCommand(text: string): string[] | undefined {
  const found = OUR_COMMAND.exec(text.trim().replace(/^\/(?=mend )/, ""));
  return (found?.[1] ?? found?.[2])?.split(/ +/);
}
