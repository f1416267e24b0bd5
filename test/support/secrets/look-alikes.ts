/** Ordinary code and output that looks as if it held a secret, and does not. The labels are a model's. */
import { generator } from "./made-up";

const { any, hex, base64 } = generator(0);
const edge = (which: string, what: string) => `-----${which} ${what}-----`;
const PRIVATE = ["PRIVATE", "KEY"].join(" ");

export const LOOK_ALIKES: readonly string[] = [
  // Code that names a secret
  ...`write(path, []byte("secret: "+sampleValueForTest), 0o600)
client({ apiKey: openAIApiKey2, retries: 3 })
const token = await getToken(user2);
password: z.string().min(8),
apiKey: process.env.OPENAI_API_KEY,
token = self.tokens2[index]
let secret: Uint8Array;
const token = base64Token;
accessToken: oauth2Token,
password = request.form["password"]
SECRET_KEY = os.environ.get("SECRET_KEY")
API_KEY=os.getenv("API_KEY")
$password = $_POST['password'];
$this->apiKey = $config->get('api_key');
'secret' => env('AWS_SECRET_ACCESS_KEY'),
password: newPassword2,
self.password_hash = bcrypt.hashpw(password, salt)
token := r.Header.Get("X-Auth-Token")
Password: cfg.DB.Password,
let api_key = std::env::var("API_KEY")?;
private final String accessToken = response.getAccessToken();
secret: Optional[str] = None
token: Promise<string | undefined>;
credentials: 'same-origin'
if (password === confirmPassword) submit();
const { password, token } = req.body;
password = var.db_master_password
secret_string = random_password.db.result
user.setPassword(encoder.encode(rawPassword));
token = jwt.sign(payload, privateKey, { algorithm: "RS256" })
console.log("token: " + token + " expires " + when);
const key = "user:" + id + ":sessions";
key={item.productId2}
secretKey: crypto.randomBytes(32).toString("hex"),
token=token_from_header
password_confirmation: params[:password_confirmation]
authToken = sha256HexDigest(body)
private_key = serialization.load_pem_private_key(data, None)
api_key=api_key,
TOKEN=$(cat /run/secrets/token)
fields = ["password", "username2", "email"]
const passes = results.filter(({ pass }) => pass);`.split("\n"),

  // References and placeholders
  ...`API_KEY=$OTHER_KEY_2
TOKEN=<your-token-1>
SECRET=your_secret_here
password: \${DB_PASSWORD}
token: \${{ secrets.GITHUB_TOKEN }}
password: "{{ vault_db_password }}"
DB_PASSWORD=changeme
API_KEY=xxxxxxxxxxxxxxxxxxxx
password: "********"
set TOKEN=%API_TOKEN%
postgres://user:\${PASSWORD}@localhost/app
postgres://postgres:postgres@localhost:5432/app
mongodb://<user>:<password>@cluster0.example.net
Authorization: Bearer $ACCESS_TOKEN
Authorization: Bearer YOUR_ACCESS_TOKEN
curl -u "$USER:$PASS" localhost
secret_key = "STRIPE_SECRET_KEY"
OPENAI_API_KEY=sk-...
mysql -u root -p shop_development
AWS_ACCESS_KEY_ID=${["AKIA", "IOSFODNN7EXAMPLE"].join("")}`.split("\n"),

  // About a secret
  ...`token_type: "Bearer"
max_tokens: 100000000
"input_tokens": 1834, "output_tokens": 20417
TOKEN_EXPIRY=86400000
PASSWORD_MIN_LENGTH=12
password_reset_url: "https://app.example.org/reset"
TOKEN_URL=https://login.example.org/oauth2/v2/token
PRIVATE_KEY_PATH=/etc/ssl/private/server2.key
private_key: ./certs/dev-2024.pem
secretName: app-tls-2024
secretKeyRef: { name: db-credentials, key: password }
<input type="password" name="password" autocomplete="current-password">
password: "Password",
passwordLabel: "Enter your password"
"password": "Must be at least 8 characters"
token: "IdentifierName"
const TOKEN_KEY = "auth_token";
cacheKey: "products-v2-featured"
primary_key = "customer_id"
PWD=/home/dev/projects/shop2
key: "ArrowDown"
author: "dev2@example.org"
authMethod: "client_secret_post"
passwordRegex = /^(?=.*[A-Z])(?=.*\\d).{8,}$/
Pass --token followed by the value
The password is required and the token is optional.
Tests: 42 passed, pass 100.0%
PASS src/components/Login2.test.tsx
tokenizer: "cl100k_base"
POSTGRES_PASSWORD_FILE=/run/secrets/db_password`.split("\n"),

  // Random, and public
  `commit ${hex(40)}`,
  `"integrity": "sha512-${base64(86)}=="`,
  `image: app@sha256:${hex(64)}`,
  `"id": "toolu_01${any(22)}"`,
  `request_id=req_${any(24)}`,
  `publicKey: "${base64(43)}="`,
  `STRIPE_PUBLISHABLE_KEY=pk_test_${any(24)}`,
  `nextPageToken: "${any(30)}"`,
  `Idempotency-Key: ${hex(32)}`,
  `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5${base64(48)} dev@laptop`,
  `${edge("BEGIN", "CERTIFICATE")}\n${base64(64)}\n${base64(64)}\n${edge("END", "CERTIFICATE")}`,
  `${edge("BEGIN", "PUBLIC KEY")}\n${base64(64)}\n${edge("END", "PUBLIC KEY")}`,
  `pem.replace("${edge("BEGIN", PRIVATE)}", "").replace("${edge("END", PRIVATE)}", "")`,
  `const pem = "${edge("BEGIN", PRIVATE)}\\n" + base64EncodedKeyMaterial + "\\n${edge("END", PRIVATE)}";`,
  `<img src="data:image/png;base64,iVBORw0KGgo${base64(200)}">`,
  `tokenAddress: "0x${hex(40)}"`,
  `dist/assets/index-${any(8)}.js`,

  // Beginning as a token does
  "git checkout task-1234-add-the-risk-assessment-form",
  '<div class="sk-folding-cube-with-a-long-name">',
  "import sk-learn-Extensions-for-Time-Series",
  "npm_config_cache_directory_for_the_workspace_root",
  "http://localhost:3000/users/@me ssh://git@example.com:22/repo",
  "https://unpkg.com:443/@scope/name@1.2.3/index.js",
  "docker run -p 8080:80 nginx && mkdir -p build/output2",
  "Set-Cookie: theme=high-contrast-dark-mode; Path=/",
];
