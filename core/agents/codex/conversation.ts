import { parseShallow } from "../../../git/base/nesting";
import { conversationOf } from "../../model/conversation";
import { addUsage, type Item } from "../../model/transcript";
import { attachmentsField, type DetachedFile } from "../shared/attachments";
import { countOf, type Fields, fieldsOf, listOf, stringOf } from "../shared/fields";
import { ItemBuilder } from "../shared/item-builder";
import { detachImages } from "./images";
import { keepSubAgentVersion, nativeRow } from "./native";
import { eventOf, type Row, textOf, typedText } from "./rows";

/** In code mode the model calls only this tool, with a script that calls the others. */
const SCRIPT_TOOL = "exec";
const SHELL_TOOLS = new Set<unknown>(["exec_command", "shell_command", "shell"]);

export function parseJson(text: unknown): unknown {
  try {
    return parseShallow(String(text));
  } catch {
    return text;
  }
}

function commandOf(argv: readonly unknown[]): string {
  return argv.length === 3 && /^-l?c$/.test(textOf(argv[1])) ? textOf(argv[2]) : argv.map(textOf).join(" ");
}

/** Turns the rows of one stretch of a log into items, usage and the rows that a resume needs. */
export class ConversationBuilder {
  readonly conversation = conversationOf();
  private readonly items = new ItemBuilder(this.conversation.items);
  /**
   * Calls whose result has come as an event. The event gives a status, so the output row that follows must not replace
   * it.
   */
  private readonly endedByEvent = new Set<Item>();
  /** The call of `SCRIPT_TOOL` that is running, until the first call that it makes replaces it. */
  private script: Item | undefined;
  /**
   * The images of the latest row for the model. A prompt's item is made from the event after that row, which takes
   * them.
   */
  private images: DetachedFile[] = [];

  /** Stores a row for a resume, without making it part of the turn. */
  keep(row: Row): void {
    if (row.type === "turn_context") keepSubAgentVersion(this.conversation.native, row);
    const native = nativeRow(row);
    if (!native) return;
    if (row.type !== "event_msg") this.images = [];
    const { attachments } = this.conversation;
    const payload = detachImages(native.payload, (image) => {
      if (!attachments.some(({ name }) => name === image.name)) attachments.push(image);
      if (row.type === "response_item") this.images.push(image);
    });
    this.conversation.native.push({ ...native, payload });
  }

  add(row: Row): void {
    this.keep(row);
    const { conversation } = this;
    const { type, payload } = row;
    const event = eventOf(row);
    if (type === "turn_context") conversation.model = stringOf(payload.model) ?? conversation.model;
    else if (type === "token_usage_record") this.addUsage(fieldsOf(payload.usage));
    else if (type === "response_item") this.addCall(payload);
    else if (event === "item_completed") this.addItem(fieldsOf(payload.item));
    else if (event === "turn_aborted") conversation.outcome ??= "interrupted";
    else if (event === "task_complete") this.addEnd(payload);
  }

  private takeImages(): Partial<Item> {
    return attachmentsField(this.images.splice(0));
  }

  /** Codex counts cached tokens in its input too. */
  private addUsage(usage: Fields): void {
    const cacheRead = countOf(usage.cached_input_tokens);
    const cacheWrite = countOf(usage.cache_write_input_tokens);
    const input = Math.max(0, countOf(usage.input_tokens) - cacheRead - cacheWrite);
    const output = countOf(usage.output_tokens);
    this.conversation.usage = addUsage(this.conversation.usage, { input, output, cacheRead, cacheWrite });
  }

  /** Reads the row that ends a task. An API error fires no hook, so this row is the only sign of one. */
  private addEnd({ turn_id, error }: Fields): void {
    this.conversation.outcome ??= error ? "failed" : "completed";
    if (!error) return;
    const body = textOf(fieldsOf(error).message);
    const message = stringOf(fieldsOf(fieldsOf(parseJson(body)).error).message) ?? body;
    this.items.add(`${textOf(turn_id)}:error`, "notice", message, { status: "failed" });
    this.conversation.error ??= { code: "api_error", message };
  }

  private addCall(payload: Fields): void {
    const { type, call_id: id, name, arguments: json, input, output } = payload;
    // Tools that are built into the model's API, such as a web search. Most have no row for a result.
    const builtIn = /^(?!function_|custom_tool_)(\w+)_call$/.exec(textOf(type))?.[1];
    if (builtIn) {
      const itemId = textOf(id ?? payload.id) || `${builtIn}:${this.conversation.items.length}`;
      const tool = { name: builtIn, input: payload.action ?? json ?? payload.revised_prompt };
      this.items.addCall(itemId, { status: "completed", tool });
      return;
    }
    if (typeof id !== "string") return;
    if (type === "function_call" || type === "custom_tool_call") {
      const given = type === "function_call" ? parseJson(json) : input;
      const { cmd, command: argv } = fieldsOf(given);
      const command = SHELL_TOOLS.has(name) && (cmd ?? stringOf(argv) ?? commandOf(listOf(argv)));
      const tool = command ? { name: "Bash", input: { command } } : { name: textOf(name), input: given };
      const call = this.items.addCall(id, { tool });
      if (name === SCRIPT_TOOL) this.script = call;
      return;
    }
    const call = output === undefined ? undefined : this.items.findCall(id);
    if (!call) return;
    if (call === this.script) this.script = undefined;
    Object.assign(call, this.takeImages());
    if (this.endedByEvent.has(call)) return;
    call.text = textOf(output);
    const hasFailed = /^(?:Script failed|apply_patch verification failed|\w+ (?:call )?blocked by)/.test(call.text);
    if (call.text.startsWith("aborted")) call.status = "interrupted";
    else call.status = hasFailed ? "failed" : "completed";
  }

  /**
   * Records a call's result from its event. Hooks report the calls that a script makes and not the script, so those
   * calls take the script's place among the items.
   */
  private endCall(id: string, status: unknown, text: string, tool: Item["tool"]): void {
    const { items } = this.conversation;
    if (this.script && !this.items.findCall(id)) {
      items.splice(items.lastIndexOf(this.script), 1);
      this.script = undefined;
    }
    const call = this.items.findCall(id) ?? this.items.add(id, "tool", "", { tool });
    this.endedByEvent.add(Object.assign(call, { text, status: status === "completed" ? status : "failed" }));
  }

  private addItem(item: Fields): void {
    const id = textOf(item.id);
    switch (item.type) {
      case "UserMessage":
        this.items.add(id, "user_message", typedText(item.content), this.takeImages());
        break;
      case "AgentMessage":
        this.items.add(id, "agent_message", textOf(item.content));
        break;
      case "Reasoning": {
        const text = textOf(item.summary_text) || textOf(item.raw_content);
        if (text) this.items.add(id, "reasoning", text);
        break;
      }
      case "CommandExecution": {
        const command = commandOf(listOf(item.command));
        if (item.source === "user_shell") this.items.add(id, "user_message", command, { source: "shell" });
        else this.endCall(id, item.status, textOf(item.aggregated_output), { name: "Bash", input: { command } });
        break;
      }
      case "FileChange": {
        const tool = { name: "apply_patch", input: { changes: item.changes } };
        this.endCall(id, item.status, textOf(item.stdout) + textOf(item.stderr), tool);
        break;
      }
      case "McpToolCall": {
        const text = textOf(fieldsOf(item.result).content) || textOf(fieldsOf(item.error).message);
        this.endCall(id, item.status, text, {
          name: `mcp__${textOf(item.server)}__${textOf(item.tool)}`,
          input: item.arguments,
        });
        break;
      }
      case "SubAgentActivity":
        this.addSubAgent(id, item);
        break;
      case "ContextCompaction":
        this.items.addCompaction(id);
    }
  }

  /** The row for a sub-agent's end does not name the call that started it, so its thread's id joins the two. */
  private addSubAgent(id: string, { kind, agent_thread_id, agent_path, model }: Fields): void {
    const call = textOf(agent_thread_id);
    const agent = textOf(agent_path).replace(/^\/root\//, "");
    if (kind === "started") {
      const item = this.items.findCall(id) ?? this.items.add(id, "tool", "", { tool: { name: "spawn_agent" } });
      item.subAgent = { call, agent, model: stringOf(model), state: "running" };
    } else if (kind === "completed" || kind === "interrupted")
      this.items.add(`${id}:end`, "notice", `Sub-agent ${agent} ${kind}`, { subAgent: { call, state: kind } });
  }
}
