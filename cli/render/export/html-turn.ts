import { preview } from "../../../core/base/text";
import type { DocumentItem, DocumentSubAgent } from "../../../core/model/session-document";
import type { ExportedTurn } from "../../../core/transfer/export/turn";
import { noticeText } from "../agent-text";
import type { HighlightBudget } from "../highlight/diff";
import { subAgentFacts, subAgentTitle } from "../sub-agent";
import { changesHtml } from "./html-diff";
import { badges, factList, type Html, html, preformatted, renderPrompt, renderReply } from "./html-text";
import { attachmentNames, callOf, itemFlags, turnFacts, turnFlags } from "./words";

function attachmentsHtml(item: DocumentItem): Html[] {
  return attachmentNames(item).map((name) => html`<span class="attachment">Attached: ${name}</span>`);
}

function callHtml(item: DocumentItem, directory: string | undefined): Html {
  const { name, gist, fields } = callOf(item);
  // Agents give absolute paths. Take the project's folder off, or a narrow row would show nothing else.
  const subject = directory ? gist.replaceAll(`${directory}/`, "") : gist;
  const rows = item.text.trim() ? [...fields, ["output", item.text] as const] : fields;
  const attached = attachmentsHtml(item);
  if (rows.length + attached.length === 0)
    return html`<div class="tool"><div class="row"><b>${name}</b><span class="subject"></span>${badges(itemFlags(item))}</div></div>`;
  return html`<details class="tool">
    <summary class="row"><b>${name}</b><span class="subject">${subject}</span>${badges(itemFlags(item))}</summary>
    <dl>${rows.map(([key, text]) => html`<dt>${key}</dt><dd>${preformatted(text)}</dd>`)}</dl>
    ${attached}
  </details>`;
}

function thinkingHtml(item: DocumentItem): Html {
  const start = preview(item.text.trimStart().split("\n", 1)[0] ?? "").replaceAll("**", "");
  return html`<details class="thinking">
    <summary class="row"><b>Thinking</b><span class="subject">${start}</span>${badges(itemFlags(item))}</summary>
    <div class="prose">${renderReply(item.text)}</div>
  </details>`;
}

function messageHtml(item: DocumentItem, asker: string): Html {
  const { kind, text, source } = item;
  const end = html`${attachmentsHtml(item)}${badges(itemFlags(item))}`;
  if (kind === "agent_message") return html`<div class="reply prose">${renderReply(text)}${end}</div>`;
  if (kind !== "user_message")
    return html`<div class="notice"><b>${preview(kind)}</b><p>${noticeText(text)}</p>${end}</div>`;
  return source === "shell"
    ? html`<div class="prompt prose"><b>User, in the shell</b>${preformatted(text)}${end}</div>`
    : html`<div class="prompt prose"><b>${asker}</b>${renderPrompt(text)}${end}</div>`;
}

/** Undefined for a message, which stands outside any card. */
function cardRowHtml(item: DocumentItem, directory: string | undefined): Html | undefined {
  if (item.kind === "tool") return callHtml(item, directory);
  return item.kind === "reasoning" ? thinkingHtml(item) : undefined;
}

/** Calls and thoughts that follow one another share a card. */
function itemsHtml(items: readonly DocumentItem[], directory: string | undefined, asker = "User"): Html[] {
  const groups: (Html | Html[])[] = [];
  for (const item of items) {
    const step = cardRowHtml(item, directory);
    const last = groups.at(-1);
    if (step && Array.isArray(last)) last.push(step);
    else groups.push(step ? [step] : messageHtml(item, asker));
  }
  return groups.map((group) => (Array.isArray(group) ? html`<div class="card">${group}</div>` : group));
}

function subAgentHtml(log: DocumentSubAgent, number: number, directory: string | undefined): Html {
  return html`<div class="card"><details class="sub-agent">
    <summary class="row"><b>${subAgentTitle(log, number)}</b><span class="subject">${subAgentFacts(log).join(" · ")}</span></summary>
    ${itemsHtml(log.items, directory, "Task")}
  </details></div>`;
}

export function* turnHtml(turn: ExportedTurn, directory: string | undefined, budget: HighlightBudget): Generator<Html> {
  const { number, label, items, subAgents = [], error, changes = [] } = turn;
  yield html`<article class="turn" id="turn-${number}">
    <header>
      <h2><a href="#turn-${number}">Turn ${number}</a></h2>
      ${label && html`<span class="badge label">${label}</span>`}${badges(turnFlags(turn))}${factList(turnFacts(turn))}
    </header>
    ${itemsHtml(items, directory)}${subAgents.map((log, position) => subAgentHtml(log, position + 1, directory))}
    ${error && html`<div class="notice error"><b>${error.code}</b><p>${error.message}</p></div>`}`;
  if (changes.length > 0) yield* changesHtml(changes, budget);
  yield html`</article>`;
}
