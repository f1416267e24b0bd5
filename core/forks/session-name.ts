import { preview } from "../base/text";
import { type Session, titleOf } from "../model/state";

const TITLE_LENGTH = 40;

/** For a message: the id, which commands take, and the title, which people know. */
export function nameSession({ state }: Pick<Session, "state">): string {
  const title = preview(titleOf(state), TITLE_LENGTH + 1);
  if (title === "") return state.id;
  return `${state.id} "${title === preview(title, TITLE_LENGTH) ? title : `${preview(title, TITLE_LENGTH)}…`}"`;
}
