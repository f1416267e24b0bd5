import { preview } from "../../core/base/text";
import { nameSession } from "../../core/model/session-name";
import type { TurnEvent } from "../../core/send/turn";
import { count } from "../terminal/text";
import { inert, remarkWidth, type Ui, writeAll } from "../terminal/ui";
import { wrapWords } from "../terminal/wrap-words";
import { gist } from "./agent-text";

/** Shows turns as they run. The agent's words go to stdout and all else to stderr. With --json only remarks show. */
export class LiveTurn {
  /** The descriptor that is in the middle of a line. */
  private open: number | undefined;

  constructor(private readonly ui: Ui) {}

  show(event: TurnEvent): void {
    const { dim, cyan, red, yellow, bold } = this.ui.colors;
    if (this.ui.isJson) {
      if (event.type === "notice") this.ui.remark(event.text);
      return;
    }
    switch (event.type) {
      case "text":
        this.write(1, inert(event.text));
        return;
      case "reasoning":
        this.write(2, inert(event.text), dim);
        return;
      case "notice":
        this.line(yellow(inert(event.text)));
        return;
      case "call":
        this.line(`${cyan(inert(preview(event.name)))} ${inert(gist(event.input))}`);
        return;
      case "result":
        if (event.isError) this.line(red(`  ${inert(preview(Bun.stripANSI(event.text), 200)) || "It failed."}`));
        return;
      case "begun": {
        const { turn, agent, model, prompts } = event;
        const what = prompts.length > 1 ? count(prompts.length, "prompt") : preview(prompts[0]?.prompt.text ?? "", 60);
        this.line(bold(inert(`Turn ${turn} on ${agent}${model ? ` (${model})` : ""}: ${what}`)));
        return;
      }
      case "joined":
        for (const { prompt } of event.prompts) this.line(bold(inert(`Joined the turn: ${preview(prompt.text, 60)}`)));
        return;
      case "ended":
        this.endLine();
        if (event.error) this.line(red(`error: ${inert(event.error.message)}`));
        this.line(
          dim(
            `Recorded turn ${event.turn} of session ${nameSession({ id: event.session, title: event.title })}${event.outcome === "completed" ? "" : ` (${event.outcome})`}.`,
          ),
        );
    }
  }

  endLine(): void {
    if (this.open) writeAll(this.open, Buffer.from("\n"));
    this.open = undefined;
  }

  private line(text: string): void {
    this.endLine();
    this.write(2, `${wrapWords(text, remarkWidth()).join("\n")}\n`);
  }

  private write(fd: number, text: string, style = (plain: string) => plain): void {
    if (text === "") return;
    if (this.open !== fd) this.endLine();
    writeAll(fd, Buffer.from(style(text)));
    this.open = text.endsWith("\n") ? undefined : fd;
  }
}
