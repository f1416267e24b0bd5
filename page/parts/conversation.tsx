import type { VNode } from "preact";
import { showTokens } from "../../cli/terminal/text";
import type { ShownItem } from "../../cli/web/views/conversation";
import type { SessionPlace } from "../base/route";
import { useQuery } from "../base/server";
import { Badges, Batched, Fold, Loaded, Prose } from "./basics";
import { DiffFiles } from "./diff";

interface Source {
  /** With `agentId`, the items are that sub-agent's. */
  turn: SessionPlace & { turn: number; agentId?: string };
  isRunning: boolean;
  version: string;
}

function Text({ name, text }: { name: string; text: string }): VNode {
  return (
    <div class="text">
      <span class="soft">{name}</span>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which has to work from the keyboard */}
      <pre tabIndex={0}>{text}</pre>
    </div>
  );
}

function Call({ turn, item, ...following }: Source & { item: string }): VNode {
  const { isRunning, version } = following;
  const query = useQuery("call", { ...turn, item }, { live: isRunning, version });
  return (
    <Loaded query={query}>
      {({ isProtected, fields, result, diff, subAgent }) => {
        if (isProtected)
          return <p class="note">This call names an ignored, excluded or credential file, so it is not shown.</p>;
        if (subAgent)
          return (
            <div class="delegated">
              <p class="facts">
                {[
                  `Sub-agent ${subAgent.agent ?? ""}`,
                  subAgent.model,
                  subAgent.tokens > 0 && `${showTokens(subAgent.tokens)} tokens`,
                ].map((fact) => fact && <span key={fact}>{fact}</span>)}
              </p>
              <Conversation items={subAgent.items} turn={{ ...turn, agentId: subAgent.agentId }} {...following} />
            </div>
          );
        return (
          <div class="detail">
            {fields.map(([name, text]) => (
              <Text key={name} name={name} text={text} />
            ))}
            {result && <Text name="result" text={result} />}
            {diff && <DiffFiles diff={diff} />}
            {fields.length === 0 && !result && !diff && (
              <p class="soft">Nothing more is recorded of this call{isRunning && " yet"}.</p>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}

function Entry({ item, ...source }: Source & { item: ShownItem }): VNode {
  const attached = <Badges of={item.attachments.map((name) => `attached: ${name}`)} />;
  if ("html" in item) {
    const speaker = { prompt: source.turn.agentId ? "Task" : "You", shell: "You, in the shell", reply: "Agent" }[
      item.kind
    ];
    return (
      <div class={`message ${item.kind}`}>
        <span class="speaker">{speaker}</span>
        <Prose html={item.html} isPlain={item.kind !== "reply"} />
        {attached}
      </div>
    );
  }
  const summary = (
    <>
      <b>{item.name}</b>
      <span class="gist">{item.gist}</span>
      {item.kind === "call" && (
        <Badges of={[item.isSubAgent && "sub-agent", item.status !== "completed" && item.status]} />
      )}
      {attached}
    </>
  );
  return (
    <Fold class={item.kind} summary={summary}>
      {() => (item.kind === "call" ? <Call {...source} item={item.item} /> : <p class="detail said">{item.text}</p>)}
    </Fold>
  );
}

export function Conversation({ items, ...source }: Source & { items: readonly ShownItem[] }): VNode {
  return (
    <div class="conversation">
      <Batched of={items} size={300}>
        {(item, at) => <Entry key={item.kind === "call" ? item.item : at} item={item} {...source} />}
      </Batched>
    </div>
  );
}
