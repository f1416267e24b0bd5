/** A style sheet is imported `with { type: "text" }`, which embeds it in the binary. */
declare module "*.css" {
  const text: string;
  export default text;
}
