/** A template is imported `with { type: "text" }`, which embeds it in the binary. */
declare module "*.txt" {
  const text: string;
  export default text;
}
