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
