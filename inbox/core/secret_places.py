"""Find the secrets that only their place gives away: in a command, a connection string or a file."""

import re
from collections.abc import Iterator

from inbox.core.secret_names import Span, is_placeholder

_ARGUMENT = r"""(?:"([^"\n]++)"|'([^'\n]++)'|([^\s"'`-][^\s"'`]*))"""
_USER_AND_PASSWORD = r"""(?: "[^\s:"]*+:([^"\n]++)" | '[^\s:']*+:([^'\n]++)'
    | \\?["']?[^\s:"']*+:([^\s"'`\\]+) | ["']?([\w-]{16,}+): )"""
# Flags that carry a password only after one command: `docker run -u 1000:1000` and `ssh -p 22` do not.
_COMMAND_FLAGS = (
    ("curl", re.compile(rf"[ ](?:-[sSfLkiv]*[uU][ ]*+|--(?:proxy-)?user[ =]){_USER_AND_PASSWORD}", re.X)),
    ("mysql", re.compile(rf" -p(?!\d+:){_ARGUMENT}")),
    *(
        (command, re.compile(rf" -p {_ARGUMENT}"))
        for command in ("docker login", "az login", "oc login", "mongosh")
    ),
    ("sshpass", re.compile(rf"(?<=sshpass) -p ?{_ARGUMENT}")),
    ("redis-cli", re.compile(rf" (?:-a|AUTH) {_ARGUMENT}")),
    *((command, re.compile(rf" -P {_ARGUMENT}")) for command in ("sqlcmd", "mosquitto_", "unzip")),
    ("ldap", re.compile(rf" -w {_ARGUMENT}")),
    ("smbclient", re.compile(r""" -U ?["']?[^\s%]{1,64}+%([^\s"']+)""")),
    (
        "htpasswd",
        re.compile(rf"(?<=htpasswd) -[a-zA-Z]{{0,3}}b[a-zA-Z]{{0,3}}(?: \S{{1,200}}+){{1,2}} {_ARGUMENT}"),
    ),
    ("secret set", re.compile(rf" (?:-b|--body|--value)[ =]{_ARGUMENT}")),
    ("put-parameter", re.compile(rf" --value[ =]{_ARGUMENT}(?=[^\n]{{0,200}}SecureString)")),
    ("SecureString", re.compile(rf" --value[ =]{_ARGUMENT}")),
    ("sqlplus", re.compile(r"(?<=sqlplus)(?: -\w{1,8}+){0,4} \w{1,64}+/([^\s@/]+)")),
)
_NEXT_COMMAND = re.compile(r"(?<!\\)\n| && | \|\|? |; ")

# Each is tried only if its hint is in the lowered text. Every repeat is bounded or anchored, to stay linear.
_PLACES = (
    # What is piped into a login.
    (
        "| ",
        re.compile(
            rf"(?:echo(?: -n)?|printf(?: '%s')?) {_ARGUMENT} \| (?:"
            r"(?:docker|podman|helm registry|gh auth) login [^\n|;&#]{0,200}?--(?:password-stdin|with-token)"
            r"|(?:gh|docker|wrangler) secret (?:set|put|create) |gcloud secrets (?:create|versions add) )"
        ),
    ),
    # SQL.
    ("password", re.compile(r"PASSWORD[ (]E?\\?'([^'\n\\]{1,256})\\?'")),
    ("identified", re.compile(r"""(?i)identified (?:with \w{1,40} )?by \\?["']([^"'\n\\]{1,256})""")),
    ("identified", re.compile(r"IDENTIFIED BY (\w[^\s;]{0,256})")),
    # Connection strings: Go's for MySQL, Oracle's, and any login before a host and port.
    ("@tcp(", re.compile(r":(?<=\w:)([^\s:]\S{0,127}?)@tcp\(")),
    ("@unix(", re.compile(r":(?<=\w:)([^\s:]\S{0,127}?)@unix\(")),
    ("oracle:", re.compile(r"oracle:\w{1,8}:\w{1,64}/(\S{1,128}?)@")),
    ("@", re.compile(r"[:/](?<=\w.)(?!/)([^\s:/@]{1,128}+)@(?://)?[\w.-]{1,128}+:\d{2,5}\b(?!:\d)")),
    # Files: .netrc, .pgpass, wp-config.php, lists of password hashes, and AWS's keys as CSV or for s3fs.
    (
        "password",
        re.compile(r"(?:machine \S{1,128}+|default)\s{1,16}+login \S{1,128}+\s{1,16}+password (\S+)"),
    ),
    (
        ":",
        re.compile(
            r"(?m)^(?:[A-Za-z*/][\w./*-]{0,127}+|[\d.]{7,15}+):(?:[1-9]\d{3,4}|\*)"
            r":(?!\d+:)[\w*-]{1,63}+:[\w*.@-]{1,63}+:(\S++)$"
        ),
    ),
    (
        "define(",
        re.compile(r"""define\( ?['"]\w{0,40}(?:PASSWORD|SECRET|TOKEN|_KEY|SALT)['"], ?'([^'\n]+)"""),
    ),
    ("$", re.compile(r"\$(?:apr1|2[aby]|[156y]|argon2(?:id?|d))\$([\w./$=,+]{16,})")),
    ("scram-sha-256$", re.compile(r"SCRAM-SHA-256\$([\w:$+/=]{16,})")),
    ("akia", re.compile(r"AKIA[A-Z0-9]{16}[,:\t ]([A-Za-z0-9/+]{40})(?![A-Za-z0-9/+])")),
)


def placed_secrets(text: str, lowered: str) -> Iterator[Span]:
    yield from _command_passwords(text)
    for hint, place in _PLACES:
        if hint in lowered:
            for found in place.finditer(text):
                if not is_placeholder(found[found.lastindex or 0]):
                    yield found.span(found.lastindex or 0)


def _command_passwords(text: str) -> Iterator[Span]:
    for command, flag in _COMMAND_FLAGS:
        if command not in text:
            continue
        for found in flag.finditer(text):
            called = text.rfind(command, max(found.start() - 1000, 0), found.start())
            password = found.lastindex or 0
            in_command = called >= 0 and not _NEXT_COMMAND.search(text, called, found.start())
            if in_command and not is_placeholder(found[password]):
                yield found.span(password)
