export function shortHash(text: string): string {
  return Bun.CryptoHasher.hash("sha256", text, "hex").slice(0, 16);
}
