/** The only ways by which recorded text enters the page. */
import MarkdownIt from "markdown-it";

/** Markup that we wrote, or text that has been escaped. */
export class Html {
  constructor(readonly markup: string) {}
}

type Content = Html | string | number | false | undefined | readonly Content[];

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (typeof content === "object") return content.map(markupOf).join("");
  return content === false || content === undefined ? "" : Bun.escapeHTML(content);
}

/** Escapes every value that is not `Html` already. A line break in the template goes, with the indentation after it. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.map((part, at) => part.replace(/\n */g, "") + markupOf(values[at])).join(""));
}

/** A parser drops the first line break in a `pre`, unless an element comes before it. */
export function preformatted(text: string): Html {
  return html`<pre><code>${text.trimEnd()}</code></pre>`;
}

// Link definitions are off because they would not be shown.
const replies = MarkdownIt({ html: false, breaks: true }).disable("reference");
const { rules } = replies.renderer;

const isWebAddress = (address: string) => /^(?:https?:\/\/|mailto:)/i.test(address);

/** Only an address on the web is a link. A path would lead to the reader's own files. */
function linkStart(address: string): string {
  return isWebAddress(address)
    ? html`<a href="${address}" rel="noopener noreferrer nofollow">`.markup
    : html`<a title="${address}">`.markup;
}

rules.link_open = (tokens, at) => linkStart(String(tokens[at]?.attrGet("href") ?? ""));
rules.image = (tokens, at) => {
  const image = tokens[at];
  return `${linkStart(String(image?.attrGet("src") ?? ""))}${html`[image: ${image?.content}]`.markup}</a>`;
};
rules.table_open = () => '<div class="scroll"><table>';
rules.table_close = () => "</table></div>";

replies.core.ruler.push("fit_page", ({ tokens }) => {
  for (const token of tokens) {
    // The page's own headings take the first two levels.
    if (token.type.startsWith("heading_")) token.tag = `h${Math.min(6, Number(token.tag[1]) + 2)}`;
    // The page's policy allows no style attribute.
    const alignment = /text-align:(\w+)/.exec(String(token.attrGet("style")))?.[1];
    if (alignment) token.attrs = [["class", alignment]];
  }
});

/** People paste logs and names such as `__init__`, so in a prompt only code is markup. */
const prompts = MarkdownIt("zero").enable(["fence", "backticks"]);

prompts.core.ruler.after("block", "keep_indentation", ({ src, tokens }) => {
  const lines = src.split("\n");
  for (const token of tokens)
    if (token.type === "inline" && token.map) token.content = lines.slice(...token.map).join("\n");
});

for (const { renderer } of [replies, prompts]) {
  renderer.rules.fence = (tokens, at) => {
    const [language = ""] = tokens[at]?.info.trim().split(/\s/) ?? [];
    return html`<pre data-language="${language}"><code>${tokens[at]?.content}</code></pre>`.markup;
  };
}

export function renderReply(text: string): Html {
  // The parser drops what is nested deeper than it goes, so such a text is shown as it is.
  const tokens = replies.parse(text, {});
  if (tokens.some(({ level }) => level >= 90)) return preformatted(text);
  return new Html(replies.renderer.render(tokens, replies.options, {}));
}

export function renderPrompt(text: string): Html {
  return new Html(prompts.render(text));
}

export function badges(flags: readonly string[]): Html {
  return html`${flags.map((flag) => html`<span class="badge" data-flag="${flag}">${flag}</span>`)}`;
}

export function factList(facts: readonly string[]): Html {
  return html`<ul class="facts">${facts.map((fact) => html`<li>${fact}</li>`)}</ul>`;
}
