import { pathToFileURL } from "node:url";
import type { ContentBlock, PromptCapabilities } from "@agentclientprotocol/sdk";
import { basename } from "../../../git/platform/paths";
import { SENDING_VARIABLE } from "../../base/variables";
import { givenName } from "../../store/attachments";
import type { DrivenTurn } from "../shared/driver";
import { headlessPrompt } from "../shared/messages";
import { scratchFolder } from "../shared/orphans";

/**
 * An attachment that the agent cannot take inline is sent as a link to a file, which ACP requires every agent to
 * accept.
 */
export function promptBlocks(
  { workspace: { host }, messages }: DrivenTurn,
  preface: string,
  takes: PromptCapabilities = {},
): ContentBlock[] {
  const { texts, files } = headlessPrompt(messages, scratchFolder(host.env, host.env[SENDING_VARIABLE] ?? ""));
  const attached = files.map(({ mime: mimeType, content, path }): ContentBlock => {
    const uri = pathToFileURL(path).href;
    const isImage = mimeType.startsWith("image/");
    if (isImage && takes.image) return { type: "image", mimeType, data: content.toBase64() };
    if (!isImage && takes.embeddedContext)
      return { type: "resource", resource: { uri, mimeType, blob: content.toBase64() } };
    return { type: "resource_link", name: givenName(basename(path)), uri, mimeType };
  });
  return [...[preface, ...texts].filter(Boolean).map((text) => ({ type: "text" as const, text })), ...attached];
}
