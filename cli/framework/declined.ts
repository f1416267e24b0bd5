import { UserError } from "../../core/base/errors";

/** The user has said no to a question. Programs get the code `cancelled`; people get the message, and no "error". */
export class Declined extends UserError {
  constructor(message: string, hint = "Run it again when you are ready.") {
    super("cancelled", message, hint);
  }
}
