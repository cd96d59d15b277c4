import json
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st
from readers.samples import FORMATS, result, samples, stored, use, write

from slowwave.readers import limits
from slowwave.text.credentials import redact, redact_within

# Put together here, so that no scanner takes this file for a leak.
BODY = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6"
PEM = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{BODY}\n{BODY}\n-----END RSA PRIVATE KEY-----"
ISSUED = [prefix + BODY for prefix in ("ghp_", "github_pat_", "glpat-", "sk-", "sk-ant-api03-", "sk_live_", "hf_")]
ISSUED += ["xoxb-" + f"123-{BODY}", "AIza" + BODY[:35], "AKIA" + "J3KL6MN5PQ8ST1VW", "slw_" + "0f" * 24, PEM]
ISSUED += [f"eyJ{BODY}.eyJ{BODY}.{BODY}"]


@pytest.mark.parametrize("secret", ISSUED)
def test_an_issued_key_is_known_by_its_shape(secret):
    assert redact(f"用{secret} for it.") == "用[redacted] for it."


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("postgres://app:{}@db.example.org/shop", "p@ss"),
        ("redis://:{}@localhost", "swordfish"),
        ("export DB_PASSWORD={} && run", "swordfish"),
        ('password = """{}"""', "swordfish"),
        ("DB_PASS={}", "swordfish"),
        ("password: {}", "swordfish"),
        ('password = "{}"', "correct horse battery"),
        ('{{"apiKey": "{}", "n": 1}}', "k9f2m1x8"),
        ('{{\\"password\\": \\"{}\\"}}', "swordfish"),
        ("aws_secret_access_key = {}", f"{BODY}/+ab"),
        ("GET /v1?access_token={}&page=2", BODY),
        ("Authorization: Bearer {}", BODY),
        ("Authorization: Basic {}", "bWVpOnN3b3JkZmlzaA=="),
        ("My password is {}, so log in.", "hunter2"),
        ("The API key is {}.", BODY),
        ("我的密碼是{}，請登入", "hunter2"),
        ("数据库密码：{}", "swordfish"),
        ("curl -u mei:{} https://example.org", "swordfish"),
        ("mysql -u root -p{} shop", "swordfish"),
        ("login --password {} --quiet", "swordfish"),
        ("OPENAI_KEY={}", BODY),
        ("GET /maps?key={}&q=Porto", BODY),
        ("Use the token {} for it.", BODY),
        ("git clone https://{}@example.org/kiln", BODY),
        ("postgres://app:{}@db/shop?as=mei@example.org", "pa/ss#1"),
        ("machine example.org login mei password {}", "hunter22"),
        ("<password>{}</password>", "swordfish"),
        ("os.environ['API_KEY'] = '{}'", BODY),
        ("api_key: str = '{}'", BODY),
        ("DB_PASSWORD_PROD={}", "swordfish"),
        ("İİ\nfirst line\npasscode: {}\nlast line", "482913"),
        ("Server=db;Pwd={};Database=shop", "swordfish"),
    ],
)
def test_a_secret_is_known_by_the_name_it_is_given(text, secret):
    assert redact(text.format(secret)) == text.format("[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8, order 550e8400-e29b-41d4-a716-446655440000.",
        "sha256:" + "9fceb02d" * 8,
        "The password is wrong, and the secret is patience.",
        "Reset your password: click the link.",
        "max_tokens=4096, token: 512, next_page_token=" + BODY,
        "password = os.environ['DB_PASSWORD']",
        "API_KEY=$OPENAI_API_KEY password=${PASSWORD} api_key=<your key>",
        "connect(password=password, token=self.token)",
        'User(password=hashed_password, access_token=access_token); print(f"Password: {hashed.decode()}")',
        "See https://example.org:8080/@mei and ssh://git@example.org/repo.",
        "task-0123456789abcdef01234567 and sk-learn-compatible-estimators-guide",
        "She is the bearer of unfortunate news. PWD=/srv/kiln",
        f"cache_key={BODY} PUBLIC_KEY={BODY} PRIMARY_KEY=user_id; hash the password sha256 style",
        "The token refresh-interval-in-seconds-v2 is in secret projects/kiln/secrets/db1.",
        "- name: DB_PASSWORD\n  valueFrom: x\n- name: API_TOKEN\n  value: ${{ secrets.TOKEN }}\nENV API_KEY $API_KEY",
        'password = get_secret(name), token="$(gh auth token)", fields("password", "email"), secret: /run/secrets/db',
        "connect({password: '', database: 'shop'})",
        "密碼是什麼？token 數：1200",
    ],
)
def test_hashes_ids_and_talk_about_secrets_are_kept(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "form",
    [
        'DB_PASSWORD="@@"',
        "password: @@",
        "password:\x1b[0m @@",
        'const apiKey: string = "@@"',
        "- name: DB_PASSWORD\n  value: @@",
        '{"name": "API_TOKEN", "value": "@@"}',
        '<add key="DbPassword" value="@@"/>',
        "aws configure set aws_secret_access_key @@",
        "define('DB_PASSWORD', '@@');",
        'source.setPassword("@@")',
        "ENV DB_PASSWORD @@",
        "CREATE USER app IDENTIFIED BY '@@';",
        "ALTER ROLE app WITH PASSWORD '@@';",
    ],
)
def test_nearly_every_generated_password_goes_in_each_syntax(form):
    """A few look like code from end to end, such as `ab[cd/EF`."""
    chance, signs = random.Random(7), string.ascii_letters + string.digits + "!@#%^&*()[]{}-_/$+."
    values = ["".join(chance.choices(signs, k=16)) for _ in range(300)]
    assert sum(value[:8] in redact(form.replace("@@", value)) for value in values) <= 3


def test_a_long_token_and_a_coloured_key_go():
    assert redact(f'"SessionToken": "{BODY * 30}" \x1b[1;32msk-proj-{BODY}').count("[redacted]") == 2


def test_whatever_stands_under_a_secrets_key_goes():
    arguments = {"Password": "tea", "auth": {"api_key": ["x"]}, "env": [{"name": "DB_PASSWORD", "value": "tea"}]}
    assert "tea" not in json.dumps(redact_within(arguments)) and redact_within(arguments)["auth"]["api_key"] != ["x"]
    harmless = {"max_tokens": 5, "page_token": "abc", "key": "Enter", "user_id": "mei_1", "pass": True}
    assert redact_within(harmless) == harmless


@given(st.lists(st.sampled_from(["password", "token", "=", ": ", " is ", '"', " ", "\n", "://", "@", "a1", BODY, PEM])))
def test_redacting_twice_changes_nothing(pieces):
    once = redact("".join(pieces))
    assert redact(once) == once


@pytest.mark.parametrize("format", FORMATS)
def test_no_file_of_the_home_holds_a_credential(memory, home, tmp_path, format):
    name, content = samples(f"Use {ISSUED[0]} for the mirror.")[format]
    memory.ingest(write(tmp_path / name, content))
    assert stored(memory)[0].text == "Use [redacted] for the mirror."
    assert [path for path in home.rglob("*") if path.is_file() and BODY.encode() in path.read_bytes()] == []


def test_clipping_a_result_never_exposes_part_of_a_key(memory):
    output = "x " * (limits.RESULT_CHARACTERS * 3 // 8 - 10) + ISSUED[0] + " y" * 50_000
    call = use("a", "login", password="tea", script="z" * 100_000)
    memory.ingest([{"role": "assistant", "content": [call]}, {"role": "user", "content": [result("a", output)]}])
    (call,) = stored(memory, "kind = 'tool_call'")
    assert BODY[:6] not in call.text and call.body["arguments"]["password"] == "[redacted]"
    assert call.body["left_out"] == len(output) - limits.RESULT_CHARACTERS
    assert (
        f"{call.body['left_out']:,} characters left out" in call.text and len(call.body["arguments"]["script"]) < 5000
    )
