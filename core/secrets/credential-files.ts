import { IgnoreRules } from "../../git/snapshot/ignore";

/**
 * Files that are left out of snapshots unless they are tracked or `snapshot.include` names them. They are protected
 * instead, and their values are the project's known secrets.
 */
export const CREDENTIAL_FILES: readonly string[] = [
  // Environments
  ...[".env", ".env.*", ".env-*", ".env_*", "*.env", ".envrc", ".envrc.*", ".dev.vars", ".dev.vars.*", ".secrets"],
  ...["*.env~", "env.bak", "env.backup"],
  // Keys and key stores
  ...["*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx", "*.keytab"],
  ...["rsa", "dsa", "ecdsa", "ed25519"].flatMap((kind) => [`id_${kind}`, `id_${kind}[-_.]*`]),
  // Infrastructure
  ...["*.tfstate", "*.tfstate.*", "*.tfvars", "*.tfvars.json", ".terraformrc", "credentials.tfrc.json"],
  ...["kubeconfig", "kubeconfig.y*ml", "*.kubeconfig", "**/.kube/config", "**/.docker/config.json", ".dockercfg"],
  ...[".vault-token", ".vault_pass", ".vault-pass", ".vault_pass.txt", "*.ovpn"],
  // Accounts with a cloud
  ...["**/.aws/credentials", ".s3cfg", ".boto", "credentials.json", "application_default_credentials.json"],
  ...["*service-account*.json", "*service_account*.json", "serviceAccount*.json", "*-firebase-adminsdk-*.json"],
  ...["client_secret*.json", "local.settings.json", "secrets.json", "secrets.toml"],
  // Tools' logins
  ...[".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".mylogin.cnf", ".htpasswd", ".git-credentials"],
  ...["**/.gem/credentials", "**/.cargo/credentials*", ".sentryclirc"],
  // What only looks like one of those: source code, though `.env.js` holds settings, and templates and public keys
  ...["md", "ts", "js", "py", "go", "rs"].map((end) => `!*.${end}`),
  ...[".env.*", "!.env.d.ts"],
  ...["example", "sample", "template", "dist", "tpl", "pub"].map((end) => `!*.${end}`),
  ...["example", "sample", "template"].flatMap((word) => [`!*[-_]${word}`, `!*[-_.]${word}.json`, `!*${word}.tfvars`]),
];

/** These hold secrets only where git ignores them. Elsewhere they are as often templates, manifests or source code. */
export const IGNORED_SECRET_FILES: readonly string[] = [
  "*secrets*.y*ml",
  "*credentials*.y*ml",
  "**/secrets/*",
  "**/.secrets/*",
];

const RULES = IgnoreRules.of(CREDENTIAL_FILES, true);

export function isCredentialFile(path: string): boolean {
  return RULES.matches(path, false);
}
