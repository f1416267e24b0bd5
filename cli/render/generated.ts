import { baseName } from "../../git/base/paths";

const LOCKFILE =
  /\.lock$|\.lockfile$|[-.]lock\.(?:json|ya?ml|hcl)$|^(?:npm-shrinkwrap\.json|go\.(?:work\.)?sum|Package\.resolved)$/;
const GENERATED_NAME =
  /\.min\.(?:[cm]?js|css)$|\.(?:[cm]?js|css|ts)\.map$|\.snap$|\.pb\.\w+$|_pb2(?:_grpc)?\.pyi?$|[._](?:generated|gen)\.\w+$|\.(?:g|freezed)\.dart$/;
const GENERATED_FOLDER = /(?:^|\/)(?:node_modules|dist|vendor|generated|__generated__)\//;

/** What generators write in a comment at the top of a file. */
const NOTICE = /^[+ ]\s*(?:\/\/|\/?\*|#|--|<!--).*(?:@generated\b|DO NOT EDIT|\b[Aa]uto-?generated\b)/;
const TOP_LINES = 5;

/** Whether a program wrote the file, going by its name, or by its first lines if `diff` shows them. */
export function isGenerated(path: string, diff = ""): boolean {
  const name = baseName(path);
  if (LOCKFILE.test(name) || GENERATED_NAME.test(name) || GENERATED_FOLDER.test(path)) return true;
  const [header = "", ...top] = diff.slice(0, 1000).split("\n", TOP_LINES + 1);
  return /^@@ \S+ \+1,/.test(header) && top.some((line) => NOTICE.test(line));
}
