/**
 * Keeps a session's shape and none of its content. What stays is listed field by field, so that a new field is
 * dropped until someone decides otherwise.
 */
import type { DocumentItem, DocumentSubAgent } from "../../model/session-document";
import type { Header } from "./session";
import type { ExportedChange, ExportedTurn } from "./turn";

/** An absent or empty text stays so, since that is part of the shape. */
function marker<Text extends string | undefined>(what: string, text: Text): Text | string {
  return text && `[redacted:${what}]`;
}

/** A kind, a status, or a tool's or model's name stays, unless it is more than one word. */
function word<Text extends string | undefined>(text: Text): Text | string {
  return text && /^\w[\w.:@-]{0,79}$/.test(text) ? text : marker("name", text);
}

/** The same value gets the same number, so that a reader can still tell when two turns touch one file. */
function numbering(): (value: string) => number {
  const numbers = new Map<string, number>();
  return (value) => {
    if (!numbers.has(value)) numbers.set(value, numbers.size + 1);
    return numbers.get(value) ?? 0;
  };
}

export class Sanitizer {
  private readonly pathNumber = numbering();
  private readonly itemNumber = numbering();
  private readonly subAgentNumber = numbering();

  header({ format, sessionId, title, directory, exportedAt, createdAt, tags }: Header): Header {
    return {
      format,
      sessionId,
      title: marker("title", title),
      directory: marker("directory", directory),
      exportedAt,
      createdAt,
      tags: tags?.map((tag) => marker("tag", tag)),
      sanitized: true,
    };
  }

  turn(turn: ExportedTurn): ExportedTurn {
    const { turnId, number, kind, part, rewound, at, endedAt, outcome, error, usage, truncated } = turn;
    return {
      turnId,
      number,
      kind,
      label: marker("label", turn.label),
      part,
      rewound,
      at,
      endedAt,
      outcome,
      error: error && { code: word(error.code), message: marker("error", error.message) },
      agent: word(turn.agent),
      model: word(turn.model),
      usage,
      branch: marker("branch", turn.branch),
      items: turn.items.map((item) => this.item(item)),
      subAgents: turn.subAgents?.map((log) => this.subAgent(log)),
      changes: turn.changes?.map((change) => this.change(change)),
      truncated,
    };
  }

  private subAgent({ id, call, parent, model, usage, items }: DocumentSubAgent): DocumentSubAgent {
    return {
      id: `agent-${this.subAgentNumber(id)}`,
      call: `item-${this.itemNumber(call)}`,
      parent: parent && `agent-${this.subAgentNumber(parent)}`,
      model: word(model),
      usage,
      items: items.map((item) => this.item(item)),
    };
  }

  private item({ itemId, kind, text, status, tool, source, subAgent, attachments, truncated }: DocumentItem) {
    const { name, input } = typeof tool === "object" ? tool : { name: tool, input: undefined };
    return {
      itemId: `item-${this.itemNumber(itemId)}`,
      kind: word(kind),
      text: marker(kind === "tool" ? "output" : "text", text),
      status: word(status),
      // Even an input's keys may be content, such as paths.
      tool: name === undefined ? undefined : { name: word(name), input: marker("input", JSON.stringify(input)) },
      source: word(source),
      subAgent: subAgent && { call: `item-${this.itemNumber(subAgent.call)}`, state: word(subAgent.state) },
      attachments: attachments?.map(({ name, mime, bytes }) => ({
        name: marker("name", name),
        mime: /^[a-z]+\/[\w.+-]+$/.test(mime) ? mime : marker("type", mime),
        bytes,
      })),
      truncated,
    } satisfies DocumentItem;
  }

  private path(path: string): string {
    return marker(`path-${this.pathNumber(path)}`, path);
  }

  private change(change: ExportedChange) {
    const { path, status, additions, deletions, binary, renamedFrom, renamedTo, diff, owner, truncated } = change;
    return {
      path: this.path(path),
      status,
      additions,
      deletions,
      binary,
      renamedFrom: renamedFrom && this.path(renamedFrom),
      renamedTo: renamedTo && this.path(renamedTo),
      diff: diff && ["[redacted:diff]"],
      owner,
      truncated,
    } satisfies ExportedChange;
  }
}
