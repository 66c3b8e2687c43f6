//! Made-up secrets in context, and text that only looks secret. The benchmark reads these too.

const DIGITS: &str = "0123456789";
const HEX: &str = "0123456789abcdef";
const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
const ALNUM: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/// Fills a shape: `{a36}` is 36 random letters and digits; `h` is hex, `d` digits, `u` upper case.
pub fn make(shape: &str, rng: &mut fastrand::Rng) -> String {
    let mut pieces = shape.split('{');
    let mut made = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let (spec, rest) = piece.split_once('}').unwrap();
        let alphabet = match &spec[..1] {
            "d" => DIGITS,
            "h" => HEX,
            "u" => UPPER,
            _ => ALNUM,
        };
        made.extend(
            (0..spec[1..].parse().unwrap()).map(|_| char::from(rng.choice(alphabet.bytes()).unwrap())),
        );
        made += rest;
    }
    made
}

/// Secrets that their shape gives away, wherever they stand.
pub const KEYS: &[&str] = &[
    "sk-{h32}",
    "sk-{a48}",
    "sk-proj-{a40}_{a33}T3BlbkFJ{a50}-{a23}",
    "sk-ant-api03-{a60}-{a32}AA",
    "sk-or-v1-{h64}",
    "ghp_{a36}",
    "gho_{a36}",
    "github_pat_{a22}_{a59}",
    "glpat-{a20}",
    "AKIA{u16}",
    "ASIA{u16}",
    "AIza{a35}",
    "ya29.{a80}",
    "GOCSPX-{a28}",
    "xoxb-{d12}-{d13}-{a24}",
    "xapp-1-A{u10}-{d13}-{h64}",
    "sk_live_{a24}",
    "rk_live_{a99}",
    "whsec_{a32}",
    "npm_{a36}",
    "pypi-AgEIcHlwaS5vcmc{a70}",
    "hf_{a34}",
    "gsk_{a52}",
    "xai-{a80}",
    "pplx-{a48}",
    "r8_{a37}",
    "SG.{a22}.{a43}",
    "dop_v1_{h64}",
    "shpat_{h32}",
    "dapi{h32}",
    "hvs.{a95}",
    "lin_api_{a40}",
    "PMAK-{h24}-{h34}",
    "dp.pt.{a43}",
    "LTAI{a20}",
    "AKID{a32}",
    "{h32}.{a16}",
    "AGE-SECRET-KEY-1{u58}",
    "eyJhbGciOiJIUzI1NiJ9.eyJ{a60}.{a43}",
];

/// Where a key stands; `§` is its place.
pub const AROUND_KEYS: &[&str] = &[
    "§",
    "try § instead.",
    "用这个§试一下",
    "`§`",
    "[\"§\"]",
    "line one\\n§\\nline three",
    "\x1b[32m§\x1b[0m",
];

/// Secrets that only their context gives away.
pub const VALUES: &[&str] = &["{a12}7", "{h32}", "Tr{d2}ub{a4}!x", "{a18}+{a9}/{a10}9=", "hunter{d4}"];

pub const AROUND_VALUES: &[&str] = &[
    "DB_PASSWORD=§",
    "export SERVICE_API_KEY=\"§\"",
    "PGPASSWORD=§ psql -h db",
    "AWS_SECRET_ACCESS_KEY = §",
    "$env:APP_TOKEN = '§'",
    "ENV SESSION_SECRET §",
    "{\"apiKey\": \"§\", \"retries\": 3}",
    "{\\\"password\\\":\\\"§\\\"}",
    "database:\n  password: §\n  port: 5432",
    "- name: DB_PASSWORD\n  value: §",
    "const clientSecret: string = '§';",
    "token := \"§\"",
    "'passwd' => '§',",
    "os.environ[\"API_KEY\"] = \"§\"",
    "connect(user=\"app\", password=\"§\")",
    "<password>§</password>",
    "Server=db;User Id=sa;Pwd=§;Encrypt=true",
    "//example.test/:_authToken=§",
    "postgres://app:§@db.example.test:5432/main",
    "redis://:§@cache:6379",
    "https://example.test/v1?access_token=§&page=2",
    "Authorization: Bearer §",
    "curl -H 'X-Api-Key: §' https://example.test",
    "Cookie: theme=dark; sessionid=§",
    "curl -u admin:§ https://example.test",
    "mysql -u root -p§ shop",
    "sshpass -p § ssh deploy@host",
    "deploy --token § --force",
    "login --password=§",
    "CREATE USER app IDENTIFIED BY '§';",
    "the password is § for now",
    "The password for the staging database is §.",
    "I changed the admin password to §, try again",
    "log in with password §",
    "my password's §",
    "use § as the password",
    "requirepass §",
    "root:§@tcp(127.0.0.1:3306)/shop",
    "secret: |\n  §",
    "my API key is `§`",
    "**Password:** §",
    "数据库密码是§，别外传",
    "密码：§",
    "把密钥改成 § 就行",
    "我的token是§请保密",
    "creds: ann / §",
    "credentials are ann:§",
    "账号：ann/§",
    "conn.login(\"ann\", \"§\")",
    "auth=(\"ann\", \"§\")",
    "echo § | docker login -u ci --password-stdin",
    "echo \"§\" | sudo -S true",
    "echo 'ann:§' | chpasswd",
    "htpasswd -b .htpasswd ann §",
    "htpasswd -nbB -C 10 ann §",
    "db.example.test:5432:shop:ann:§",
    "ｐａｓｓｗｏｒｄ＝§",
    "密码改成了§",
    "the login for staging is ann:§",
    "ldapsearch -D cn=ann -w §",
    "psk=\"§\"",
    "try § for the password",
    "password → §",
    "ConvertTo-SecureString \"§\" -AsPlainText",
    "net user ann § /add",
    "sqlplus ann/§@shop",
    "gh secret set DEPLOY --body §",
    "keytool -list -storepass §",
    "zip -P § out.zip notes",
    "smbclient //files/share -U ann%§",
];

/// Text that must come through unchanged.
pub const HARMLESS: &[&str] = &[
    "fixed in commit {h40}",
    "commit: {h40}",
    "job sb-{h8}-{h4}-4{h3}-a{h3}-{h12} is queued",
    "id = \"{h8}-{h4}-4{h3}-a{h3}-{h12}\"",
    "image@sha256:{h64}",
    "\"integrity\": \"sha512-{a86}==\"",
    "cache_key = \"{h32}\"",
    "public_key = \"{a43}\"",
    "main.{h20}.js",
    "API_KEY=your-api-key-here",
    "OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx",
    "DEEPSEEK_API_KEY=<your key>",
    "TOKEN=$GITHUB_TOKEN",
    "password: ********",
    "password = os.getenv(\"DB_PASSWORD\")",
    "const apiKey = process.env.OPENAI_API_KEY;",
    "apiKeyEnv: DEEPSEEK_API_KEY",
    "let token = lexer.next_token();",
    "token = tokens[0]",
    "self.password = password",
    "this.accessToken = accessToken;",
    "password = new_password",
    "secret = base64Secret",
    "password: string;",
    "pub api_key: Option<String>,",
    "secret: Uint8Array",
    "def login(user: str, password: str) -> Token:",
    "if password == confirmation:",
    "max_tokens: 1200",
    "maxOutputTokens = 120000",
    "token_count = 12345678",
    "PASSWORD_MIN_LENGTH=12",
    "token_url = \"https://example.test/oauth2/token\"",
    "private_key: /etc/ssl/private/site.pem",
    "PWD=/home/me/app2",
    "credentials: 'same-origin'",
    "\"password\": \"Enter your password\"",
    "{\"token\": \"userMessageText\"}",
    "<input type=\"password\" name=\"password\">",
    "Authorization: Bearer $TOKEN",
    "Authorization: Bearer <token>",
    "use Bearer authentication",
    "postgres://user:password@localhost:5432/db",
    "https://example.test:8443/users/@me",
    "git@example.test:team/repo.git",
    "ssh://git@example.test:2222/repo.git",
    "mkdir -p build/out2 && ssh -p 2222 host",
    "docker run -u 1000:1000 app",
    "docker login --password-stdin registry.example.test",
    "The password is incorrect.",
    "the password is hashed with bcrypt",
    "The token is valid for 3600 seconds.",
    "the secret is base64-encoded",
    "The new token is `toolTitle`.",
    "Unexpected token: identifier",
    "tests pass: 1234",
    "The password bug is PAY-4821",
    "password reset flow v2 is broken",
    "密钥轮换的工单是 OPS-2291",
    "token: 'color-bg-100'",
    "fn sign(secret: &SigningKey, password: &str)",
    "see the [password guide](docs/2026-guide.md)",
    "密码是必填项，至少8位",
    "密码使用bcrypt加密",
    "login / logout flow",
    "login: src/auth/login2.ts",
    "conn.login(user, password)",
    "echo $TOKEN | docker login --password-stdin",
    "echo hello | grep login",
    "htpasswd -c .htpasswd ann",
    "the pin is 13",
    "pin numpy to 2024.1",
    "验证码是6位数字",
    "password: /run/secrets/db2",
    "secret = [first1, second2]",
    "authtoken=[A-Za-z0-9]+",
    "task-{h32}",
    "src/a.rs:5432:12:error:E0308",
    "task-queue-worker-configuration-v2",
    "sk-learn-compatible-estimator-api",
    "npm_config_registry_override_setting",
    "hf_hub_download(repo_id)",
    "A PEM file starts with `-----BEGIN PRIVATE KEY-----` and then the key follows.",
];

/// Every sample that holds a secret, with that secret.
pub fn secrets(rng: &mut fastrand::Rng) -> Vec<(String, String)> {
    let mut samples = Vec::new();
    for (shapes, contexts) in [(KEYS, AROUND_KEYS), (VALUES, AROUND_VALUES)] {
        for shape in shapes {
            for context in contexts {
                let secret = make(shape, rng);
                samples.push((context.replace('§', &secret), secret));
            }
        }
    }
    for kind in ["", "RSA ", "EC ", "OPENSSH ", "ENCRYPTED "] {
        for line_break in ["\n", "\r\n", "\\n", "\n    "] {
            let key = make("{a64}|{a30}+{a33}|{a21}=", rng).replace('|', line_break);
            let begun = format!("-----BEGIN {kind}PRIVATE KEY-----{line_break}{key}");
            samples.push((format!("{begun}{line_break}-----END {kind}PRIVATE KEY-----"), key.clone()));
            samples.push((begun, key));
        }
    }
    samples
}

pub fn harmless(rng: &mut fastrand::Rng) -> Vec<String> {
    HARMLESS
        .iter()
        .map(|text| if text.starts_with('{') { text.to_string() } else { make(text, rng) })
        .collect()
}

/// Whether the start or the end of `secret` can still be read in `text`.
pub fn leaks(text: &str, secret: &str) -> bool {
    text.contains(&secret[..8]) || text.contains(&secret[secret.len() - 8..])
}

/// Pieces that the rules react to, parted by `¦`.
pub const PIECES: &str = "<¦/¦>¦</¦_¦[¦]¦{¦}¦:¦：¦=¦ ¦ ¦  ¦\n¦\n¦\r¦\t¦\u{a0}¦\u{200b}¦\u{202e}¦\u{2028}¦\x1b¦\x1b[0m¦\0¦\"¦'¦`¦```¦“¦「¦\
    \\¦\\n¦%2¦.¦。¦,¦;¦(¦)¦**¦- ¦|¦||¦|---|\n¦é¦中文¦ｐ¦password¦passwords¦token¦API_KEY¦key¦密码¦是¦ is ¦Bearer ¦Authorization¦Cookie: ¦\
    ://¦@¦@tcp(¦:5432:¦$2b$¦name¦value¦creds¦mysql -p¦curl -u ¦echo ¦htpasswd -b ¦sk-¦eyJ¦hunter2¦a1B2c3D4e5F6g7H8i9J0¦[redacted]¦\
    -----BEGIN ¦-----END ¦PRIVATE KEY-----¦QUklWQVRFIEtFW¦42¦word";
