/**
 * Made-up secrets in the surroundings in which agents see them. The labels are a model's. Each value is put together at
 * run time from a seed, so that no scanner takes this repository for leaking.
 */
import { createHash } from "node:crypto";

const LOWER = "abcdefghijklmnopqrstuvwxyz";
const UPPER = LOWER.toUpperCase();
const DIGITS = "0123456789";

export function generator(seed: number) {
  let counter = 0;
  const of = (alphabet: string) => (length: number) => {
    const bytes = createHash("shake256", { outputLength: length }).update(`${seed} ${counter++}`).digest();
    return Array.from(bytes, (byte) => alphabet[byte % alphabet.length]).join("");
  };
  return {
    any: of(LOWER + UPPER + DIGITS),
    letters: of(LOWER + UPPER),
    hex: of(`${DIGITS}abcdef`),
    caps: of(UPPER + DIGITS),
    digits: of(DIGITS),
    base64: of(`${LOWER + UPPER + DIGITS}+/`),
    urlSafe: of(`${LOWER + UPPER + DIGITS}-_`),
  };
}

export interface MadeUp {
  kind: string;
  secret: string;
  text: string;
}

const edge = (which: string, kind = "RSA ") => `-----${which} ${kind}${"PRIVATE"} KEY-----`;

export function vendorTokens(seed: number): [string, string][] {
  const { any, letters, hex, caps, digits, base64, urlSafe } = generator(seed);
  const openAi = ["T3Blbk", "FJ"].join("");
  return [
    ["Anthropic", `sk-ant-api03-${urlSafe(93)}AA`],
    ["OpenAI", `sk-proj-${urlSafe(74)}${openAi}${urlSafe(73)}A`],
    ["OpenAI, old", `sk-${any(20)}${openAi}${any(20)}`],
    ["DeepSeek", `sk-${hex(32)}`],
    ["Groq", `gsk_${any(52)}`],
    ["Hugging Face", `hf_${letters(34)}`],
    ["Replicate", `r8_${any(37)}`],
    ["NVIDIA", `nvapi-${urlSafe(63)}a`],
    ["LangSmith", `lsv2_pt_${hex(32)}_${hex(10)}`],
    ["GitHub", `ghp_${any(36)}`],
    ["GitHub, fine-grained", `github_pat_${any(22)}_${any(59)}`],
    ["GitLab", `glpat-${any(20)}`],
    ["Atlassian", `ATATT3x${urlSafe(170)}=${caps(8)}`],
    ["npm", `npm_${any(36)}`],
    ["RubyGems", `rubygems_${hex(48)}`],
    ["Docker", `dckr_pat_${any(27)}`],
    ["AWS", `AKIA${caps(16)}`],
    ["Google", `AIza${any(35)}`],
    ["Google, refresh", `1//0${any(98)}`],
    ["Azure", `${any(3)}8Q~${any(34)}`],
    ["DigitalOcean", `dop_v1_${hex(64)}`],
    ["Cloudflare", `cfut_${any(40)}${hex(8)}`],
    ["Vercel", `vcp_${any(56)}`],
    ["Netlify", `nfp_${any(36)}`],
    ["Fly", `fm2_${base64(199)}A`],
    ["PlanetScale", `pscale_pw_${any(43)}`],
    ["Terraform", `${any(14)}.atlasv1.${any(67)}`],
    ["Pulumi", `pul-${hex(40)}`],
    ["Tailscale", `tskey-auth-${any(12)}-${any(32)}`],
    ["Databricks", `dapi${hex(32)}`],
    ["Vault", `hvs.${any(20)}7${any(74)}`],
    ["Doppler", `dp.st.dev.${any(43)}`],
    ["1Password", `ops_${Buffer.from(JSON.stringify({ email: any(12), secretKey: any(94) })).toString("base64")}`],
    ["Stripe", `sk_live_${any(99)}`],
    ["Square", `sq0csp-${any(43)}`],
    ["Shopify", `shpss_${hex(32)}`],
    ["Slack", `xoxb-${digits(12)}-${digits(13)}-${any(24)}`],
    ["SendGrid", `SG.${any(22)}.${any(43)}`],
    ["Mailgun", `key-${hex(32)}`],
    ["Mailchimp", `${hex(32)}-us14`],
    ["Resend", `re_${any(8)}_${any(24)}`],
    ["Telegram", `${digits(10)}:AA${any(33)}`],
    ["Linear", `lin_api_${any(40)}`],
    ["Notion", `ntn_${digits(11)}${any(35)}`],
    ["Figma", `figd_${any(40)}`],
    ["Postman", `PMAK-${hex(24)}-${hex(34)}`],
    ["Sentry", `sntryu_${hex(64)}`],
    ["Grafana", `glsa_${any(32)}_${hex(8)}`],
    ["New Relic", `NRAK-${caps(27)}`],
    ["Supabase", `sb_secret_${any(31)}`],
    ["JWT", `eyJ${any(17)}.eyJ${any(60)}.${any(43)}`],
  ];
}

export function madeUpSecrets(seed: number): MadeUp[] {
  const { any, hex, base64, urlSafe, digits } = generator(seed);
  const around = (kind: string, secret: string, text: string): MadeUp => ({
    kind,
    secret,
    text: text.replace("§", () => secret),
  });
  const key = (kind: string, show: (lines: string[]) => string, line = 1): MadeUp => {
    const lines = [
      edge("BEGIN"),
      `MII${base64(61)}`,
      ...Array.from({ length: 20 }, () => base64(64)),
      `${base64(22)}==`,
      edge("END"),
    ];
    return { kind, secret: lines.at(line) ?? "", text: show(lines) };
  };
  const password = () => `${any(5)}${digits(1)}${any(8)}`;
  const logged = ["Using token §", "curl: (22) 401 for §\n", '{"value":"§"}', "- §", "ok\\n§\\n"];
  return [
    ...vendorTokens(seed).map(([kind, token], at) => around(kind, token, logged[at % logged.length] ?? "")),

    key("key, in a file", (lines) => lines.join("\n")),
    key("key, with Windows line ends", (lines) => lines.join("\r\n")),
    key("key, in a diff", (lines) => lines.map((line) => `-${line}`).join("\n"), 5),
    key(
      "key, by grep -n",
      (lines) => lines.map((line, at) => `deploy/keys/prod-2.pem-${at + 1}-${line}`).join("\n"),
      9,
    ),
    key("key, by cat -n", (lines) => lines.map((line, at) => `${String(at + 1).padStart(6)}\t${line}`).join("\n"), -2),
    key("key, by an agent's reader", (lines) => lines.map((line, at) => `  ${at + 1}→${line}`).join("\n"), 3),
    key(
      "key, its first lines",
      (lines) =>
        lines
          .slice(0, 6)
          .map((line, at) => `${at + 1}: ${line}`)
          .join("\n"),
      5,
    ),
    key("key, its last lines", (lines) => lines.slice(-6).join("\n"), -5),
    key("key, in JSON", (lines) => JSON.stringify({ type: "service_account", pem: lines.join("\n") }), 7),
    key("key, in YAML", (lines) => `tls:\n  pem: |\n${lines.map((line) => `    ${line}`).join("\n")}`, 7),
    key("key, in Java strings", (lines) => lines.map((line) => `    "${line}\\n" +`).join("\n"), 7),
    key("key, in comments", (lines) => lines.map((line) => `# ${line}`).join("\n"), 7),
    key("key, on one line", (lines) => lines.join(" "), 7),
    around("key, PuTTY", base64(64), `Private-Lines: 2\n§\n${base64(40)}\nPrivate-MAC: ${hex(40)}`),
    around("key, in Base64", Buffer.from(`${edge("BEGIN")}\n${base64(300)}`).toString("base64"), "    tls.pem: §"),

    around("AWS secret that starts with /", `/${base64(39)}`, "AWS_SECRET_ACCESS_KEY=§"),
    around("AWS credentials file", base64(40), "[default]\naws_secret_access_key = §\nregion = eu-west-1"),
    around("aws configure", base64(40), "aws configure set aws_secret_access_key §"),
    around("password with a bracket", `x8(${any(12)}`, "DB_PASSWORD=§"),
    around("password with a comma", `Ab3x,${any(12)}`, 'DB_PASSWORD="§"'),
    around("password with a star", `*${password()}*`, "export ADMIN_PASSWORD=§"),
    around("password with a semicolon", `${any(6)};${password()}`, "password: '§'"),
    around("password with a hash", `${any(4)}#${password()}!`, "  password: §"),
    around("password with a dollar", `$${password()}$9`, "SMTP_PASSWORD='§'"),
    around("password of words", "correct horse battery staple", 'BACKUP_PASSPHRASE="§"'),
    around("password of a word and digits", `Summer${digits(4)}!`, 'const adminPassword = "§";'),
    around("short password", `k${digits(2)}Tz${digits(2)}`, "MYSQL_ROOT_PASSWORD=§"),
    around("URL's password with a slash", `ab/${any(12)}`, "postgres://u:§@db/x"),
    around("URL's password with an at sign", `${any(6)}@${any(8)}`, "amqp://worker:§@mq.internal:5672/"),
    around("URL without a user", password(), "REDIS_URL=redis://:§@cache:6379/0"),
    around("URL with a token for a user", hex(40), "origin\thttps://§@git.example.org/team/app.git (fetch)"),

    around("name with a suffix", any(32), "JWT_SECRET_PROD=§"),
    around("name with a number", any(32), "API_KEY_2=§"),
    around("DB_PASS", password(), "DB_PASS=§"),
    around("MYSQL_PWD", password(), "MYSQL_PWD=§ mysqldump shop"),
    around("PGPASSWORD", password(), "PGPASSWORD=§ psql -h db"),
    around("APP_KEY", `base64:${base64(43)}=`, "APP_KEY=§"),
    around("a vendor's key", hex(32), "DATADOG_KEY=§"),
    around("SECRET_KEY_BASE", hex(128), "secret_key_base: §"),
    around("a salt", base64(24), "HASH_SALT=§"),
    around("a UUID", `${hex(8)}-${hex(4)}-${hex(4)}-${hex(4)}-${hex(12)}`, "HEROKU_API_KEY=§"),
    around("Spring", password(), "spring.datasource.password=§"),
    around("Gradle", password(), 'storePassword "§"'),

    around("PHP, define", password(), "define( 'DB_PASSWORD', '§' );"),
    around("PHP, array", any(32), "'client_secret' => '§',"),
    around("PHP, variable", password(), '$dbPass = "§";'),
    around("Python, environ", any(32), "os.environ['API_KEY'] = '§'"),
    around("Python, default", any(32), 'TOKEN = os.getenv("SERVICE_TOKEN", "§")'),
    around("Python, argument", password(), 'connect(host="db", user="app", password="§")'),
    around("Django", `django-insecure-${any(10)}(#%${any(20)}=@${any(14)}`, "SECRET_KEY = '§'"),
    around("Go", any(40), 'apiToken := "§"'),
    around("Go, typed", any(40), 'const signingKey string = "§"'),
    around("Rust", any(40), 'const API_KEY: &str = "§";'),
    around("Java, setter", password(), 'dataSource.setPassword("§");'),
    around("JavaScript, comparison", any(24), 'if (req.query.token === "§") next();'),
    around("nodemailer", password(), 'auth: { user: "mailer", pass: "§" }'),
    around("Terraform", password(), 'master_password      = "§"'),
    around("XML, element", password(), "<server><id>nexus</id><password>§</password></server>"),
    around("XML, attribute", any(32), '<add key="StripeApiKey" value="§" />'),
    around("property list", any(32), "<key>API_KEY</key>\n\t<string>§</string>"),
    around("Kubernetes", password(), "- name: DB_PASSWORD\n  value: §"),
    around("ECS", any(32), '{"name": "SESSION_SECRET", "value": "§"}'),
    around("Dockerfile", any(32), "ENV NPM_TOKEN §"),
    around("Compose", password(), "      - POSTGRES_PASSWORD=§"),
    around("connection string", password(), "Server=db;Database=shop;User Id=sa;Password=§;Encrypt=true"),
    around("ODBC", password(), "Driver={ODBC 18};Uid=app;Pwd=§;"),
    around("Azure storage", `${base64(86)}==`, "AccountName=shop;AccountKey=§;EndpointSuffix=core.windows.net"),
    around("JDBC", password(), "jdbc:mysql://db/shop?user=app&password=§&ssl=true"),
    around("netrc", password(), "machine api.example.org login deploy password §"),
    around("netrc, on lines", password(), "machine api.example.org\n  login deploy\n  password §\n"),
    around("flag", password(), "vault login --password § --quiet"),
    around("flag with =", any(32), "deploy --api-key=§"),
    around("mysql -p", password(), "mysql -u root -p§ shop"),
    around("sshpass", password(), "sshpass -p '§' ssh deploy@host"),
    around("docker login", password(), "docker login -u ci -p § registry.example.org"),
    around("redis-cli", password(), "redis-cli -h cache -a § ping"),
    around("curl -u", password(), "curl -s -u admin:§ localhost:9200"),
    around("SQL", password(), "CREATE USER app IDENTIFIED BY '§';"),
    around("SQL, Postgres", password(), "ALTER ROLE app WITH PASSWORD '§';"),
    around("redis.conf", password(), "requirepass §"),
    around("kubeconfig, token", any(48), "users:\n- name: admin\n  user:\n    token: §"),
    around("kubeconfig, key", base64(200), "    client-key-data: §"),
    around("Docker's auth", Buffer.from(`ci:${password()}`).toString("base64"), '{"auths":{"ghcr.io":{"auth":"§"}}}'),
    around("npmrc", `${hex(8)}-${hex(4)}-${hex(4)}-${hex(4)}-${hex(12)}`, "//registry.example.org/:_authToken=§"),
    around("signed URL, AWS", hex(64), "https://b.s3.example.org/a.pdf?X-Amz-Expires=300&X-Amz-Signature=§"),
    around("signed URL, Azure", `${any(40)}%2B${any(3)}%3D`, "https://a.blob.example.org/c?sv=2024-01-01&sig=§"),
    around("URL with a key", any(32), "GET https://api.example.org/v1/geo?q=Oslo&api_key=§"),
    around("Slack webhook", any(24), `https://hooks.slack.com/services/T0${digits(8)}/B0${digits(8)}/§`),
    around("Discord webhook", urlSafe(68), `https://discord.com/api/webhooks/${digits(18)}/§`),
    around("cookie", any(32), "Cookie: theme=dark; _app=§; lang=en"),
    around("Set-Cookie", `s%3A${any(32)}.${any(43)}`, "< set-cookie: connect.sid=§; Path=/; HttpOnly"),
    around("bearer", any(40), "> Authorization: Bearer §"),
    around("basic", Buffer.from(`admin:${password()}`).toString("base64"), 'headers = {"Authorization": "Basic §"}'),
    around("header", hex(32), "curl -H 'X-Auth-Token: §' localhost"),
    around("JSON in JSON", any(32), '{"body":"{\\"refresh_token\\":\\"§\\"}"}'),
    around("a site's secret", any(16), "SITE_SECRET=§"),
    around("a storage key", any(24), "AZURE_STORAGE_KEY=§"),
    around("a sync token", any(24), "SYNC_TOKEN=§"),
    around("a value that starts like a placeholder", `my_${any(16)}`, "DB_PASSWORD=§"),
    around("a password that says so", `Secret-Horse${digits(1)}`, 'password = "§"'),
    around("words and a number", `blue-harbour-violin-${digits(2)}`, 'api_token = "§"'),
    around("digits", digits(15), "API_KEY=§"),
    around("a default", any(24), 'const secret = process.env.JWT_SECRET || "§";'),
    around("an Android resource", any(32), '<string name="api_key">§</string>'),
    around("a Terraform variable", any(20), 'variable "db_password" {\n  default = "§"\n}'),
    around("a DSN of Go", any(20), 'dsn := "app:§@tcp(db:3306)/shop"'),
    around("Oracle's JDBC", any(16), "jdbc:oracle:thin:scott/§@db:1521/ORCL"),
    around("requests", any(20), 'requests.get(url, auth=("admin", "§"))'),
    around("jwt.sign", any(32), 'jwt.sign(payload, "§")'),
    around("PowerShell", any(16), 'ConvertTo-SecureString "§" -AsPlainText'),
    around("Wi-Fi", any(20), 'psk="§"'),
    around("--password-stdin", any(24), 'echo "§" | docker login -u ci --password-stdin'),
    around("gh secret", any(24), 'gh secret set DEPLOY --body "§"'),
    around("a sentence", password(), "Log in as admin, the password is § for now."),
  ];
}
