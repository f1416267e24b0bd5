export interface Attachment {
  name: string;
  content: Buffer;
}
