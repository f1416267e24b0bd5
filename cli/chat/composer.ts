/** The message that the user is writing: its text, its attachments, and the way back to earlier ones. */
import type { UserMessage } from "../../core/model/messages";
import type { Key } from "../screen/keys";
import { InputHistory } from "./history";
import { afterKey, type Input, inputOf } from "./input";
import { asTyped, completionsOf, parseLine } from "./slash";

/** An input, with what belongs to it and goes wherever it goes. */
interface Entry extends UserMessage {
  isDraft: boolean;
}

function entryOf(text: string): Entry {
  return { text, attachments: [], isDraft: false };
}

export class Composer {
  input: Input = inputOf("");
  /** The input is the session's stored draft, perhaps changed. That goes once the input is sent or deleted. */
  isDraft = false;
  /** The user has changed the message since it was filled in. */
  isTouched = false;
  /** Those that came with the input's text, and those that `/attach` has added for whichever prompt is next. */
  private own: UserMessage["attachments"] = [];
  private added: UserMessage["attachments"] = [];
  private readonly history: InputHistory<Entry>;

  /** `earlier` are the session's prompts, oldest first. */
  constructor(earlier: string[]) {
    this.history = new InputHistory(earlier.map((prompt) => entryOf(asTyped(prompt))));
  }

  get attachments(): UserMessage["attachments"] {
    return [...this.own, ...this.added];
  }

  /** What is worth keeping as a draft. A bare command is not, nor an earlier prompt that is only being looked at. */
  get unsent(): Entry | undefined {
    const { setAside, recalled } = this.history.recalling ?? {};
    const entry = setAside && recalled?.text === this.input.text ? setAside : this.entry;
    if (entry.text.trim() === "" || /^\/[a-z]*\s*$/.test(entry.text)) return undefined;
    const line = parseLine(entry.text);
    return {
      ...entry,
      text: line.kind === "prompt" ? line.text : entry.text,
      attachments: [...entry.attachments, ...this.added],
    };
  }

  fill({ text, attachments }: UserMessage, { isDraft = false } = {}): void {
    this.show({ text: asTyped(text), attachments, isDraft });
    this.isTouched = false;
  }

  /** For a line that could not be sent. Whatever has been typed since stays, after it. */
  giveBack({ text, attachments }: UserMessage): void {
    this.input = inputOf([text, this.input.text].filter(Boolean).join("\n\n"));
    this.own = [...attachments, ...this.own];
    this.isTouched = true;
  }

  /** With no files, it removes those that were added. */
  attach(files: UserMessage["attachments"]): void {
    this.added = files.length > 0 ? [...this.added, ...files] : [];
  }

  /** Empties the input, and leaves its text in the history. Only a prompt takes the added attachments along. */
  take(): Entry {
    const { entry } = this;
    const isPrompt = ["prompt", "steer", "restart"].includes(parseLine(entry.text).kind);
    const attachments = isPrompt ? this.attachments : [];
    if (isPrompt) this.added = [];
    this.clear(entryOf(entry.text));
    return { ...entry, attachments };
  }

  /** An answer to a question is not worth a place in the history. */
  takeAnswer(): string {
    const { text } = this.input;
    this.input = inputOf("");
    return text.trim().toLowerCase();
  }

  /** False if the key is not one that edits. */
  press(key: Key): boolean {
    const { name } = key;
    const [completion] = name === "tab" ? completionsOf(this.input.text) : [];
    const edited = completion ? inputOf(`/${completion} `) : afterKey(this.input, key);
    if (edited) {
      this.isTouched ||= edited.text !== this.input.text;
      this.input = edited;
    } else if (name === "ctrl-u") this.clear(this.entry);
    else if (name === "up" || name === "down")
      this.show(this.history.step(name === "up" ? 1 : -1, this.entry) ?? this.entry);
    else return false;
    return true;
  }

  private get entry(): Entry {
    return { text: this.input.text, attachments: this.own, isDraft: this.isDraft };
  }

  private show({ text, attachments, isDraft }: Entry): void {
    if (text !== this.input.text) this.input = inputOf(text);
    this.own = attachments;
    this.isDraft = isDraft;
  }

  private clear(remembered: Entry): void {
    const { setAside = entryOf("") } = this.history.recalling ?? {};
    this.history.add([setAside, remembered].filter(({ text }) => text.trim() !== ""));
    this.show(entryOf(""));
    this.isTouched = true;
  }
}
