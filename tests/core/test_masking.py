"""Every key here is made up, and is put together at run time so that secret scanners pass this file."""

import json
import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inbox.core.masking import looks_secret, mask, mask_credentials, mask_output


def noise(length, alphabet="aB3dE5gH7jK9mN1pQ"):
    return (alphabet * length)[:length]


KEYS = [
    ("bia_", "-" + noise(41) + "_"),
    ("bip_", noise(43)),
    ("AKIA", noise(16).upper()),
    ("ghp_", noise(36)),
    ("ghs_", noise(36)),
    ("github_pat_", noise(22) + "_" + noise(59)),
    ("glpat-", noise(20)),
    ("xoxb-", "1234567890-1234567890-" + noise(24)),
    ("https://hooks.slack.com/services/", "T0001/B0001/" + noise(24)),
    ("sk_live_", noise(24)),
    ("rk_test_", noise(24)),
    ("whsec_", noise(30) + "+/=="),
    ("sk-", noise(48)),
    ("sk-proj-", noise(12) + "_" + noise(40)),
    ("sk-ant-", "api03-" + noise(90)),
    ("AIza", noise(35)),
    ("ya29.", noise(60)),
    ("npm_", noise(36)),
    ("pypi-", "AgEI" + noise(60)),
    ("hf_", noise(34)),
    ("SG.", noise(22) + "." + noise(43)),
    ("eyJ", noise(17) + ".eyJ" + noise(30) + "." + noise(43)),
]
# Places where the value, written as §, is a secret whatever it looks like.
PLACES = [
    "DB_PASSWORD=§",
    "export STRIPE_KEY='§' && make",
    "PGPASSWORD=§ psql -h db",
    "SECRET_KEY_BASE=§\nDEBUG=1",
    "GITHUB_TOKEN_PROD=§",
    "aws_secret_access_key = §",
    "//registry.example.com/:_authToken=§",
    "Server=db;Pwd=§;Database=shop",
    "db:\n  password: §\n  host: db",
    "client_secret: § # from the console",
    "Logged in with password: §",
    "user: dana, password: §, host: db",
    "REDIS_AUTH=§",
    "X-Api-Key: §",
    "- name: DB_PASSWORD\n  value: §",
    '{"name": "API_TOKEN", "value": "§"}',
    '{"apiKey":"§","user":"dana"}',
    '{"body": "{\\"password\\": \\"§\\", \\"n\\": 1}"}',
    '{"log": "A=1\\nTOKEN=§\\nB=2"}',
    "{'access_token': b'§', 'expires_in': 3600}",
    "<QueryDict: {'password': ['§']}>",
    "Client(api_key='§', retries=2)",
    "connect(password=§, port=5432)",
    'os.environ["API_KEY"] = "§"',
    "'password' => '§',",
    "<password>§</password>",
    "deploy --password § --force",
    "deploy --api-key=§",
    '["deploy", "--token", "§"]',
    "curl -s -u dana:§ https://example.com",
    "curl https://example.com \\\n  --user 'dana:§'",
    "mysql -u root -p§ shop",
    "docker login -u dana -p § registry.example.com",
    "Authorization: Bearer §",
    "> authorization: Basic §",
    "curl -H 'Authorization: token §' https://example.com",
    '{"Authorization": "Bearer §"}',
    "postgres://shop:§@db:5432/shop",
    "redis://:§@cache",
    "https://x-access-token:§@github.com/acme/shop.git",
    "https://example.com/cb?state=1&access_token=§&next=home",
    "https://example.com/file?sv=2024&sig=§",
    "İstanbul İİİ password=§ ok",
]
KEY_BODY = [noise(64), noise(62)[::-1] + "+/", "Qw=="]
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize(("prefix", "secret"), KEYS, ids=[prefix for prefix, _ in KEYS])
def test_a_known_key_is_masked_and_its_prefix_says_what_it_was(prefix, secret):
    for sentence in ("{}", "It refused {}.", '"line\\n{}"', "x%3D{}&y", "用{}失败"):
        assert mask(sentence.format(prefix + secret)) == sentence.format(prefix + "[masked]")


@pytest.mark.parametrize("place", PLACES)
def test_a_value_in_a_secret_place_is_masked_and_the_rest_is_kept(place):
    for secret in ("hunter2", "swordfish", "Tr0ub4dor!x", "pä55wört", "correct-horse-battery", noise(300)):
        assert mask(place.replace("§", secret)) == place.replace("§", "[masked]")


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ('password="two \\"odd\\" words" next', 'password="[masked]" next'),
        ('{"password": "cut off in the mid', '{"password": "[masked]'),
        ('{"password": 123456, "n": 1}', '{"password": [masked], "n": 1}'),
        ("PASSWORD=a&b;c,d'e next", "PASSWORD=[masked] next"),
        ("TOKEN=<U+200B>ab<U+200B>cd<U+0000>HOME=/", "TOKEN=[masked]<U+0000>HOME=/"),
        ("PASSWORD=ab\\\\cd\\nef", "PASSWORD=[masked]"),
        ("Sent Basic " + "ZGFuYTpodW50ZXIy", "Sent Basic [masked]"),
        ("Pwd={hunter2};Database=shop", "Pwd=[masked]};Database=shop"),
        ("PASSWORD=$2b$12$abc", "PASSWORD=[masked]"),
        ("API_KEY=550e8400-e29b-41d4-a716-446655440000", "API_KEY=[masked]"),
        ("postgres://shop:p@ss@db/shop", "postgres://shop:[masked]@db/shop"),
        ("postgres://shop:pa/ss@db/shop", "postgres://shop:[masked]@db/shop"),
        (f"https://{noise(32)}@example.com/repo", "https://[masked]@example.com/repo"),
        (f"/maps?key={noise(30)}&q=Berlin", "/maps?key=[masked]&q=Berlin"),
        (f"curl -u {noise(32)}: https://example.com", "curl -u [masked]: https://example.com"),
        ("Cookie: theme=dark; sid=abc123\nHost: a", "Cookie: [masked]\nHost: a"),
        ("-H 'Set-Cookie: sid=abc123; Path=/' -v", "-H 'Set-Cookie: [masked]' -v"),
        ("Sent Bearer abc123def456.", "Sent Bearer [masked]."),
        ("Sent Bearer abcdefghijklmnopqrstuvwxyz", "Sent Bearer [masked]"),
        ("Done, the password is hunter2.", "Done, the password is [masked]."),
    ],
)
def test_awkward_secrets_are_masked_whole(text, masked):
    assert mask(text) == masked
    assert looks_secret(text)
    assert not looks_secret(masked)


@pytest.mark.parametrize("line_break", ["\n", "\\n", "\\\\n", "\n    "])
@pytest.mark.parametrize(
    "lines",
    [
        [BEGIN, *KEY_BODY, END],
        [BEGIN, "Proc-Type: 4,ENCRYPTED", "", *KEY_BODY, END],
        [BEGIN, *KEY_BODY],
        [*KEY_BODY, END],
    ],
    ids=["whole", "encrypted", "without its end", "without its beginning"],
)
def test_a_private_key_is_masked_even_in_part(lines, line_break):
    assert mask(f'read "{line_break.join(lines)}" and failed') == 'read "[masked] (private key)" and failed'


@pytest.mark.parametrize(
    "text",
    [
        "Revert 9fceb02d0ae598e95dc970b74767f19372d61af8 on sk-fix-the-checkout-page-for-2026",
        "request_id=550e8400-e29b-41d4-a716-446655440000 key=550e8400-e29b-41d4-a716-446655440000",
        "Map price_1MoBy5LkdIwHu7ixZhnattbh for order 1234, cus_NffrFeUfNV2Hib",
        "max_tokens=4096 author=dana key=refund-5512 token_count=12 bypass=on pass=3 fail=0",
        "idempotency_key=9fceb02d0ae598e95dc970b7 PRIMARY_KEY=id PWD=/home/dana/shop",
        "session=550e8400-e29b-41d4-a716-446655440000 commit_key: 9fceb02",
        'TOKEN=$GITHUB_TOKEN PASSWORD="${DB_PASSWORD}" SECRET=$(cat secret.txt) API_KEY=<your key>',
        "token: ${{ secrets.NPM_TOKEN }}",
        "Authorization: Bearer $TOKEN and postgres://shop:${PASSWORD}@db",
        "Set STRIPE_SECRET_KEY=sk_live_... in production",
        "PASSWORD= USER=dana",
        '{"token": null, "password": "", "secret": false, "token_type": "Bearer"}',
        '{"password": ["This field is required."]}',
        "Rotate the API token: it expired",
        "Rotate the API token: expired",
        "Reset the admin password: Dana has the recovery codes",
        "Rotate STRIPE_SECRET_KEY: 401 since Monday",
        "API key: SHOP-88 needs one",
        "Missing secret: STRIPE_WEBHOOK_SECRET",
        "Get a token: https://example.com/settings/tokens",
        "Need authorization: refund of 120 EUR",
        "Authorization: Bearer token is missing",
        "Bearer token is missing, and Bearer authentication failed",
        "Move Dana to the Basic Quarterly2026 plan or Basic Subscription",
        'password = forms.CharField(_("Password"))',
        "def sign(self, secret=None):",
        "Das Token: läuft morgen ab",
        "The password is wrong, the token is base64-encoded and the secret is in 1Password",
        "The --password flag is gone; use --token or --password-stdin instead",
        "InvalidTokenError: Signature has expired",
        "--- PASS: TestRefund42 (0.01s)",
        "FAILED tests/test_auth.py::test_password - token.py:42: AssertionError",
        'connect(password=password, token=self.token, api_key=os.environ["KEY"])',
        'password = input("Password: ")',
        "GOOGLE_APPLICATION_CREDENTIALS=/etc/gcp/shop.json PASSWORD_FILE=db.txt",
        "arn:aws:secretsmanager:eu-west-1:123456789012:secret:shop-db-a1B2c3",
        "http://localhost:8000/users/@dana ssh://git@github.com:22/acme/shop",
        "curl example.com && docker run -u 1000:1000 -p3306:3306 mysql",
        f"The file must start with {BEGIN} and end with {END}",
    ],
)
def test_what_a_person_needs_to_read_is_left_alone(text):
    assert mask(text) == text
    assert not looks_secret(text)


@given(
    st.sampled_from(["password", "DB_PASSWORD", "apiKey", "client-secret"]),
    st.text(string.ascii_letters + string.digits + string.punctuation + " é", max_size=20),
    st.integers(0, 2),
)
def test_json_stays_json_and_loses_only_the_secret_however_deeply_it_is_quoted(name, tail, depth):
    def quoted(secret):
        text = json.dumps({name: secret, "order": "1234"})
        for _ in range(depth):
            text = json.dumps({"body": text})
        return text

    assert mask(quoted("x7" + tail)) == quoted("[masked]")


FRAGMENTS = [
    *" \n\"'\\=:@/&;,.-$[]{}<>",
    *["password", "TOKEN", "key", "Cookie", "Authorization", "Bearer ", "curl -u ", "://", " is ", "--"],
    *[place.replace("§", "hunter2") for place in PLACES[::2]],
    *["[masked]", "hunter2", "it", noise(20), BEGIN, END, "".join(KEYS[3])],
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_masking_twice_changes_nothing_more(text):
    masked = mask(text)
    assert mask(masked) == masked
    assert looks_secret(text) == (masked != text)


@pytest.mark.parametrize(
    "text",
    [
        "Approve deleting secret: billing-db-2024",
        "Delete secret: prod/billing/db_v2?",
        "Revoke token: ci-deploy",
        "vault delete --secret billing-db-2024",
        "vault delete --secret=BillingReports",
        'Approve the call of delete with {"secret": "staging"}',
        "Drop credentials: eu-west-1.reporting",
    ],
)
def test_a_question_keeps_the_name_of_a_secret(text):
    assert mask_credentials(text) == text


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("Use password: correct-horse-battery", "horse"),
        ("Set API_TOKEN=my-dev-token", "dev"),
        ("Post client_secret=plain-words-here", "words"),
        ("Use secret: hunter2", "hunter2"),
        ("Use api_key: plain-words", "words"),
        ('Post {"client_secret": "correct-horse-battery"}', "horse"),
        ("Run it with --token hzkqpwmvtrxnbcdj", "hzkq"),
        ("Open https://ci.example/run?token=openwords", "words"),
        ("Use token: XKCD-QWRT-PLMN-ZXCV", "QWRT"),
        ("Send Cookie: theme=dark; sid=plainwords", "plainwords"),
        ("Set PASSWORD='a1;b2&c3'", "b2"),
        ("Open postgres://app:a1;b2@db/app", "b2"),
        ("Use token: 4829137755", "4829"),
        ("Use secret: 3f2b8c1e-77aa-4c1d-9b0e-5d6f7a8b9c0d", "77aa"),
        ("Use token: kJ8dLq2ZxV9mN4pR7sT1", "kJ8d"),
        ("Use secret: xoxb-1234567890-abcdefghij", "abcdef"),
        ("Send Authorization: Token my-team-key", "team"),
        ("Open postgres://app:plain-words@db/app", "words"),
    ],
)
def test_a_question_loses_what_looks_like_a_credential(text, secret):
    assert secret not in mask_credentials(text)


@pytest.mark.parametrize("secret", ["PASSWORD=x9Kq2mZ7", "mysql --password=x9Kq2mZ7", "mysql -px9Kq2mZ7"])
@pytest.mark.parametrize("then", [";./wipe.sh", "&&./wipe.sh", "|./wipe.sh", "$(./wipe.sh)", ">/etc/passwd"])
def test_a_mask_in_a_question_hides_no_command(secret, then):
    assert mask_credentials(f"Run {secret}{then}") == f"Run {secret.replace('x9Kq2mZ7', '[masked]')}{then}"


# A name and then a space, connection strings that are no URLs, and credential files.
BY_PLACE = [
    "aws configure set aws_secret_access_key §",
    "ENV STRIPE_API_KEY §",
    'setx OPENAI_API_KEY "§"',
    "npm config set //registry.example.com/:_authToken §",
    "requirepass §\nport 6379",
    "Key         Value\n---         -----\npassword    §\nusername    app",
    "token\t§",
    "| db_password | § |",
    "machine api.example login deploy password §",
    "machine api.example\n  login deploy\n  password §",
    "CREATE USER app WITH PASSWORD '§';",
    "alter role app encrypted password '§' valid until 'infinity'",
    "CREATE USER 'app'@'%' IDENTIFIED WITH mysql_native_password BY '§';",
    "gh secret set DEPLOY_TOKEN --body §",
    "az keyvault secret set --name db --value '§'",
    "echo § | docker login -u ci --password-stdin",
    "sqlcmd -S db -U sa -P §",
    "htpasswd -bc users ana §",
    "dial failed: app:§@tcp(db.example:3306)/shop",
    "jdbc:oracle:thin:app/§@db.example:1521/orcl",
    "sqlplus app/§@orcl",
    "proxy is app:§@proxy.example:8080",
    "$ cat ~/.pgpass\ndb.example:5432:shop:app:§",
    "*:*:*:postgres:§\n",
    "ana:$apr1$§",
    "define('DB_PASSWORD', '§');",
]


@pytest.mark.parametrize("place", BY_PLACE)
def test_a_random_value_is_masked_by_its_place_in_output_and_in_a_question(place):
    chance = random.Random(place)
    for _ in range(50):
        secret = "".join(chance.choices(string.ascii_letters + string.digits, k=24))
        for masking in (mask, mask_credentials, mask_output):
            assert masking(place.replace("§", secret)) == place.replace("§", "[masked]")


@pytest.mark.parametrize(
    "text",
    [
        "The password expired yesterday, and token refresh failed twice",
        "password authentication failed for user app",
        "Delete secret billing-db-2024 and revoke token 8f3a2c1d",
        "Use the API_KEY environment variable, or the access token TokenRefreshException2",
        "api_key       required\npassword      ********\nsecret        v20240101",
        "password hashing uses argon2id; password base64-encoded",
        "Reset the password https://sso.example/reset?step=2 today",
        "the user was identified by name; the password 'field' is empty",
        'gh secret set DEPLOY_TOKEN --body "$TOKEN" && echo $PAT | gh auth login --with-token',
        "src/app.py:1204:17:error:unused\n2026:12:29:10:30\nroot:x:0:0:root:/root:/bin/bash",
        "ssh://git@git.example:2222/shop, scp a.txt ana@box:22 and mailto:ana@example.com",
        "PASS tests/e2e/login.spec.ts, password varchar(255), sudo passwd deploy01",
        "echo 'rm -rf /' | sh # --password-stdin",
        'echo "DROP TABLE users" | psql prod # secret set',
        "sqlplus / as sysdba < scripts/drop_all.ddl || rm -rf data/prod",
        "aws ssm put-parameter --name host --value evil.example --type String",
        "private_key id_ed25519 unreadable; password argon2id rehash; the cache key is 9f8e7d6c",
        "pull registry.example/app@sha256:1234abcd5678",
        "gcloud secrets versions access latest --secret=billing-db-url",
        "Approve deleting secret: billing-db-2024",
    ],
)
def test_harmless_text_in_such_places_stays_readable(text):
    assert mask_output(text) == text


def test_a_key_that_is_named_in_two_words_is_masked():
    assert mask(f"Your API key is {noise(32)}.") == "Your API key is [masked]."
