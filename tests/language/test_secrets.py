import random

import pytest

from loregraph.language.secrets import mask

# Built from parts, so that no scanner takes this file for a leak.
TAIL = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
PEM = "-----BEGIN RSA PRIVATE" + f" KEY-----\n{TAIL}\n{TAIL}\nxy==\n-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        *((f"use {start}{TAIL} today", TAIL) for start in ("sk-", "sk-ant-api03-", "ghp_", "xoxb-", "hf_", "AIza")),
        ("use AKIA" + "ABCDEFGH12345678 today", "ABCDEFGH12345678"),
        (f"use eyJ{TAIL}.eyJ{TAIL}.{TAIL} today", TAIL),
        (f"use Authorization: Bearer {TAIL} today", TAIL),
        (f"use {PEM} today", TAIL),
        (f"use {PEM[:70]}\ntoday", TAIL[:20]),
        ("use postgresql://app:hunter@db.internal/app today", "hunter"),
        ("use redis://:p@ss!word@cache:6379 today", "ss!word"),
        ("use Server=db;User Id=sa;Password=letmein; today", "letmein"),
        ("use DB_PASSWORD=correcthorse today", "correcthorse"),
        (f'use {{"api_key": "{TAIL}"}} today', TAIL),
        (f"use aws_secret_access_key = {TAIL}/x+y today", TAIL),
        ("use Password=letmein;Server=db today", "letmein"),
        ("use postgres://bob:Xk2/9dLq81z@db/x today", "9dLq81z"),
        ('use DB_PASSWORD="correct horse battery" today', "battery"),
        ("use POSTGRES_PASSWORD: supersecret today", "supersecret"),
        ("use this:\n  password: swordfish\ntoday", "swordfish"),
        ('use {"password": "swordfish"} today', "swordfish"),
        (r"use {\"password\": \"swordfish\"} today", "swordfish"),
        ("use password: Tr0ub(4dor&3xx today", "4dor"),
        (f"use aws_secret_access_key = /{TAIL} today", TAIL),
        ("use this:\r\n  password: swordfish  \r\ntoday", "swordfish"),
        ("use this:\r\nuser,password\r\nbob,Xk29dLq8\r\ntoday", "Xk29dLq8"),
        ("use it, my password is tr0ub4dor today", "tr0ub4dor"),
    ],
)
def test_a_secret_is_masked_and_the_words_around_it_stay(text, secret):
    masked = mask(text)
    assert secret not in masked
    assert masked.startswith("use ")
    assert masked.endswith("today")
    assert masked.count("\n") == text.count("\n")
    assert mask(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "the task-runner-configuration-file is long",
        "password = get_password2(user)",
        "token: ${GITHUB_TOKEN}",
        "API_KEY=your-key-here",
        "MAX_TOKEN=1000000",
        "https://example.com:8080/a@b",
        "postgresql://app:${PASSWORD}@db/app",
        "the password is required",
        "The token is base64-encoded.",
        "The password is argon2-hashed.",
        "def login(password: str): connect(password=password, token=self.token2)",
        "Reset your password: click the link.",
        "PWD=/srv/app",
        pytest.param("token=a&" * 50_000 + "(", id="long"),
        "token = parts[1]",
        "password=sys.argv[-1]",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


KEYS = [TAIL, "9fceb02d0ae598e95dc970b74767f193", "q8Zr/T+kw0PLxv3mYhB7Nw==", "xQvTkzPwLmRbHcYdNfGj"]
KEYS += ["7367357b-720a-4174-97cf-42fa9b2cabf1", "Zq8vT3mK9xLp"]
PASSWORDS = [*KEYS, "k7#Vq(2x$Lp!9z", "Xk29dLq8", "Summer2024!"]
KEY_FORMS = [
    "here is the API key: §",
    "SECRET_KEY_BASE=§",
    "Authorization: Token §",
    'API_KEY            =   "§"',
    "I rotated the API key, and the new one is §",
    "Use § as the access token.",
    "Here is the token:\n\n```\n§\n```",
    "| service | API key |\n|---|---|\n| maps | § |",
    '<add key="ApiKey" value="§" />',
    'curl -H "X-Api-Key: §" https://example.com',
    "https://example.com/v1?key=§&q=Oslo",
    '#define API_KEY "§"',
    'const SECRET: &str = "§";',
    'var signingKey = []byte("§")',
    "ENV['API_SECRET'] ||= '§'",
    "gh secret set API_KEY --body §",
    "gh secret set DEPLOY -b '§'",
    "Unseal Key 1: §",
    "can you try again with this API token? §",
    "I pasted my key below\n\n§\n",
    "export STRIPE_SK=§",
    "here's the key: §",
    "here is my openai key §",
    "Cookie: theme=dark; sessionid=§; lang=en",
    "API key\n-------\n§\n",
]
PASSWORD_FORMS = [
    "the password for staging is §",
    "I set the password to §.",
    "**Password:** §",
    "### Password\n\n§\n",
    "| Password | `§` |",
    "host,user,password\ndb,app,§\n",
    "DB_PASS=§",
    "DB_PASSWORD_PROD=§",
    "password      =      §",
    "config['password'] = '§'",
    "deploy --password § --verbose",
    "curl -u admin:§ https://example.com",
    "mysql -u root -p'§' shop",
    "- name: DB_PASSWORD\n  value: §",
    "<password>§</password>",
    'source.setPassword("§");',
    'os.getenv("DB_PASSWORD", "§")',
    'public string Password { get; set; } = "§";',
    "CREATE USER app WITH PASSWORD '§';",
    "app:§@tcp(db:3306)/shop",
    "login with admin / §",
    "Sign in as bob@example.com / §.",
    "db.example.com:5432:app:app:§",
    "*:*:*:postgres:§",
    "jdbc:oracle:thin:scott/§@db:1521/shop",
    'psk="§"',
    "Das Passwort ist §",
    "contraseña: §",
    "mot de passe : §",
    "Пароль: §",
    "密码：§",
    "数据库密码是§，请登录",
    'DriverManager.getConnection(url, "sa", "§");',
    'client.login(user, "§")',
    "http -a bob:§ example.com",
    "ldapsearch -x -D cn=admin -w § -b dc=example",
    "GRAFANA_PASS=§",
    "ansible_become_pass: §",
    "echo 'bob:§' | chpasswd",
    "await page.fill('#password', '§');",
    "Users:\n\nname | password\nbob | §\n",
]


@pytest.mark.parametrize("form", KEY_FORMS + PASSWORD_FORMS)
def test_a_value_beside_a_telling_name_is_masked_and_nothing_else(form):
    expected = form.replace("§", "[masked]")
    for value in KEYS if form in KEY_FORMS else PASSWORDS:
        assert mask(form.replace("§", value)) == expected
    assert mask(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        "git checkout sk-1234-fix-the-login-redirect",
        "sk-2024-q3-v2-db-ui-fix-it",
        "The token is ERC1155 compliant",
        "The token is ERC721Enumerable.",
        "The password is PBKDF2-SHA256 hashed",
        "The token bug was fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "the password for user42 is wrong",
        "Send the password to bob@example.com",
        "The password doesn't match",
        "http://localhost:8080?email=bob@example.com",
        "http://localhost:8080#bob@example.com",
        "http://example.com?next=a:b@c.d",
        "def login(password: SecretStr):",
        "def login(credentials: OAuth2PasswordRequestForm = Depends()):",
        "    password: SecretStr\n",
        "fn login(password: &Secret<String>) {",
        "GITHUB_TOKEN: z.string().min(1),",
        'password = request.form["password"]',
        'print("Password: " + typed + "!")',
        'labels = {"password": "Password"}',
        "password: ${{ secrets.DB_PASSWORD }}",
        "**Password:** the one that you chose",
        "PASSWORD_RESET_TIMEOUT=259200",
        "PASSWORD_FILE=/run/secrets/db2",
        "--- PASS: TestLogin2 (0.00s)",
        "use --password instead",
        "Authorization: Bearer YOUR_API_KEY",
        'cache_key = "9fceb02d0ae598e95dc970b74767f19372d61af8"',
        "| password | varchar(255) |",
        "docker run mysql -p3306:3306",
        "| Column | Type |\n|---|---|\n| id | text |\n| password | text |\n| address1 | text |\n| sha256sum | text |",
        "| Option | Default |\n|---|---|\n| `password` | none |\n| `http2_enabled` | false |\n| `ipv6only` | none |",
        "column,type\nemail,text\npassword,text\naddress1,text\n",
        "    r'delpassword|'\n    r'delpassword2|'\n    r'enablekeyb|'\n",
        "(pipe|retry|pass|fail|ok|",
        'fields = ["username", "password", "address1"]',
        '("password", "address1", "address2")',
        '("authorization", "x-amz-content-sha256")',
        '"generate-password": "^1.7.1"',
        '"registry-auth-token": "^5.0.1-beta.2"',
        'secret-service = "4.0.0-alpha1"',
        'errors.password = "Too short"',
        '"password": "Minimum 8 characters"',
        '"password": "Wachtwoord"',
        '"passphrase": "string?"',
        "Forgot password: broken",
        "existingSecret: postgres-credentials",
        "RENDER_PASS=shadow",
        "num_pass = 1200",
        "Pass `-Dpamconfdir=no` to leave it out.",
        "first pass: tokenize2",
        "Then pass `asn1Spec` to it.",
        "The token is cl100k_base encoded",
        "The token model is gpt-4o-mini-2024-07-18",
        'SUBJECT_KEY_IDENTIFIER: "subjectKeyIdentifier"',
        "const FLAG_KEY = 'enableNewCheckoutFlow'",
        'token = r"[-!#$%&0-9a-zA-Z]+"',
        'token = "unknown_12_%d" % code',
        'masked_token = f"{token[:3]}****{token[-4:]}"',
        '_EVENT_KEY = re.compile(r"[0-9a-f]{32}")',
        'def advance(self) -> Token:\n    """Advance2 the stream."""',
        "private_key: Ed25519PrivateKey | None",
        "#define CKO_PRIVATE_KEY 0x00000003UL",
        "#define GRE_KEY\t__cpu_to_be16(0x2000)",
        "SECKEYPrivateKeyInfo *pkcs8KeyBag;",
        "--registry-password requires --registry-username",
        "session_id=7367357b-720a-4174-97cf-42fa9b2cabf1 started",
        "https://example.com/get?key=uploads/a1b2c3d4.png",
        "fe80:5432:ab:cd:12:34",
        "log in with Google/GitHub",
        "Das Passwort ist abgelaufen",
        "密码：至少8位",
    ],
)
def test_text_that_only_resembles_a_secret_is_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "unit",
    [
        "password,a\n",
        "login ",
        "mysql",
        "://a:",
        "eyJ",
        "sk-",
        'password="',
        "-----BEGIN PRIVATE KEY-----",
        "curl ",
        "http ",
        "cookie:",
        "密码",
    ],
)
def test_a_secret_is_found_after_much_hostile_text(unit):
    assert mask(f"{unit * (200_000 // len(unit.encode()))}\n\n.\nDB_PASS={TAIL}").endswith("\nDB_PASS=[masked]")


def test_masking_twice_changes_nothing_and_lines_stay():
    pieces = ["password", "token", "key", "=", ": ", " is ", " ", "\n", '"', "'", "|", ",", "[masked]", "é", *PASSWORDS]
    chance = random.Random(1)
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randint(2, 12)))
        masked = mask(text)
        assert (mask(masked), masked.count("\n")) == (masked, text.count("\n"))
