/** The message that the user is writing: its text, its attachments, and the way back to earlier ones. */
import type { UserMessage } from "../../core/model/messages";
import type { Key } from "../screen/keys";
import { InputHistory } from "./history";
import { afterKey, type Input, inputOf } from "./input";
import { completionsOf, parseLine } from "./slash";

export class Composer {
  input: Input = inputOf("");
  attachments: UserMessage["attachments"] = [];
  /** The user has changed the message since it was filled in. */
  isTouched = false;
  private readonly history: InputHistory;

  /** `earlier` are the session's prompts, oldest first. */
  constructor(earlier: string[]) {
    this.history = new InputHistory(earlier);
  }

  /** What is worth keeping as a draft. A half-typed command is not, nor an earlier prompt that is only being looked at. */
  get unsent(): UserMessage | undefined {
    const text = this.history.setAside || this.input.text;
    const isPrompt = text.trim() !== "" && parseLine(text).kind === "prompt" && completionsOf(text).length === 0;
    return isPrompt ? { text, attachments: this.attachments } : undefined;
  }

  /** The input is an earlier one, brought back with the up key. */
  get isRecalling(): boolean {
    return this.history.setAside !== undefined;
  }

  fill({ text, attachments }: UserMessage): void {
    this.input = inputOf(text);
    this.attachments = attachments;
    this.isTouched = false;
  }

  /** For a message that could not be sent. Whatever has been typed since stays, after it. */
  giveBack({ text, attachments }: UserMessage): void {
    this.input = inputOf([text, this.input.text].filter(Boolean).join("\n\n"));
    this.attachments = [...attachments, ...this.attachments];
    this.isTouched = true;
  }

  /** Empties the input, and leaves its text in the history. */
  takeText(): string {
    const { text } = this.input;
    this.history.add(this.history.setAside ?? "");
    this.history.add(text);
    this.input = inputOf("");
    this.isTouched = true;
    return text;
  }

  takeAttachments(): UserMessage["attachments"] {
    const { attachments } = this;
    this.attachments = [];
    return attachments;
  }

  /** False if the key is not one that edits. */
  press(key: Key): boolean {
    if (key.name === "ctrl-u") {
      this.takeText();
      return true;
    }
    const changed = afterKey(this.input, key) ?? this.otherText(key);
    if (!changed) return false;
    this.isTouched ||= changed.text !== this.input.text;
    this.input = changed;
    return true;
  }

  private otherText({ name }: Key): Input | undefined {
    const { text } = this.input;
    const [completion] = completionsOf(text);
    if (name === "tab" && completion) return inputOf(`/${completion} `);
    const recalled = name === "up" || name === "down" ? this.history.step(name === "up" ? 1 : -1, text) : undefined;
    return recalled === undefined ? undefined : inputOf(recalled);
  }
}
