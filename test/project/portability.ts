/** Finds what would make a test fail on macOS or with BusyBox. It reads text, so it knows only the forms listed here. */

/** Where a command starts in a script or an argument list. Git's `rm` and `grep` are not the system's. */
const START = String.raw`(?<!git\(|"git", )(?:["'\x60;|&({]|\\n|^|\b(?:do|then|else|exec|xargs)) *`;
/** What lies between a command's words: a space in a script, or the gap between two strings in an argument list. */
const GAP = '(?: +|", +")';
/** Any further words of the same command. */
const WORDS = String.raw`(?:[^;|&\n]*?${GAP})?`;
/** Programs that macOS lacks, and that may end a pipeline without an argument. */
const FILTERS = "tac|shuf|sha[0-9]+sum|md5sum";

function command(names: string, args = ""): RegExp {
  return new RegExp(`${START}(?:${names})${GAP}${args}`, "m");
}

/** Each form, and what to use in its place. */
const UNPORTABLE: [RegExp, string][] = [
  [/\bprocess\.platform\b|\bos\.(?:platform|type)\(/, "a probe of what the test needs"],
  [/\bprocess\.env\.CI\b/, "lacks()"],
  [/\bprocess\.gete?uid\b/, "support/system/users.ts"],
  [/(?<![\w.}])\/(?:proc|sys)\b/, "support/system/processes.ts"],
  [/(?<![\w.}])\/dev\/(?:shm|full)\b/, "a sandbox, or support/system/mounts.ts"],
  [/(?<![\w.}~])(?:\/usr)?\/bin\/(?!sh\b|env\b)\w/, "the program's name, or Bun.which"],
  [command("setpriv|unshare|runuser|chattr"), "support/system/users.ts"],
  [command(String.raw`u?mount|losetup|mkfs\.\w+`), "support/system/mounts.ts"],
  [command("ps|pgrep|pidof"), "support/system/processes.ts"],
  [command("timeout", String.raw`(?:-\w|[\d.]+[sm]?${GAP})`), "inTime()"],
  [command("setsid"), "Bun.spawn with detached"],
  [command("script", "-"), "Bun.spawn with a terminal"],
  [new RegExp(String.raw`\| *(?:${FILTERS})\b|\$\(nproc\)`), "JavaScript"],
  [command(`${FILTERS}|realpath`), "JavaScript"],
  [command("truncate|fallocate|stat|readlink", "-"), "node:fs"],
  [command("od", "-[At]"), "node:fs, since od's spacing differs"],
  [command("sed", String.raw`${WORDS}(?:-[a-zA-Z]*i(?![.\w])|-[rsz]\b)`), "sed() in support/shell.ts"],
  [command("sed", String.raw`${WORDS}\S*(?:\w~\d|\\\\[+?|swb])`), "awk"],
  [command("touch|date", String.raw`${WORDS}-d\b`), "touch -t, or node:fs"],
  [command("cp|mv|ln", String.raw`-[a-zA-Z]*[tTu]\b`), "the POSIX flags"],
  [
    command("cp|mv|ln|rm|ls|mkdir|chmod|chown|touch|date|sed|grep|head|tail|sort|du|xargs", "(?:-\\w+ +)*--[a-z]"),
    "the POSIX flags",
  ],
  [command("find", `${WORDS}(?:-f?printf|-regextype|-readable|-writable|-executable|-perm +[/+])`), "the POSIX tests"],
  [command("find", "-(?!L|H)"), "find with a folder"],
  [command("head", String.raw`-[cn]${GAP}?-\d`), "sed or node:fs"],
  [command("grep", "-[a-zA-Z]*P"), "grep -E"],
  [command("xargs", String.raw`-d\b`), "xargs -0"],
  [command("du", String.raw`-[a-z]*b\b`), "du -k"],
  [command("echo", String.raw`-[neE]+\b`), "printf"],
  [command("printf", String.raw`'[^']*\\\\[xue]`), "octal escapes"],
  [command("wc", "-"), "grep -c, since wc may pad its number"],
  [command("seq", String.raw`(?:\d+ +)*\d{7}`), "JavaScript, since seq may print 1e+06"],
  [command("sleep", "inf"), "a number"],
];

/** What a test may use if it is skipped where that is missing, and the probe that says so. */
const OPTIONAL: [RegExp, string][] = [
  [/\b(?:startScreen|onScreen)\(/, 'lacks("tmux")'],
  [/\bstrace\(|\[\s*"strace",|\bCrashSite\b/, "lacksStrace"],
  [/\bprocessesIn\(|\bopenFilesOf\(/, "lacksProc()"],
  [command("flock"), 'lacks("flock")'],
  [/\["bash", "-\w*c", [^"]/, 'lacks("bash")'],
  [/printf '[^']*[a-z]\\\\[23][0-7]{2}[^']*'\)/, "lacksNonUtf8Names()"],
];

function unportableLines(source: string): string[] {
  return source.split("\n").flatMap((line, at) => {
    if (/^\s*(?:\/\/|\/?\*|import )/.test(line)) return [];
    return UNPORTABLE.filter(([form]) => form.test(line)).map(([, instead]) => `line ${at + 1}: use ${instead}`);
  });
}

/** A test that itself uses something optional must be skipped. For a helper, some test in its file must be. */
function missingSkips(source: string): string[] {
  const statements = source.split(/\n(?=[a-z])/).filter((statement) => !statement.startsWith("import "));
  const hasSkip = (statement: string) => !/^(?:test|describe)\b/.test(statement) || statement.includes(".skipIf(");
  return OPTIONAL.filter(([use, probe]) => {
    const users = statements.filter((statement) => use.test(statement));
    return users.length > 0 && !(users.every(hasSkip) && statements.some((statement) => statement.includes(probe)));
  }).map(([, probe]) => `skip by ${probe}`);
}

export function portabilityFaults(file: string, source: string): string[] {
  const faults = [...unportableLines(source), ...(file.endsWith(".test.ts") ? missingSkips(source) : [])];
  return faults.map((fault) => `${file}: ${fault}`);
}
