"""Mask secrets before text is stored, and leave readable all that a person needs in order to answer."""

import base64
import re
from collections.abc import Iterator

from inbox.core.secret_names import MASK, Kept, Span, is_placeholder, is_prose, named_secrets
from inbox.core.secret_places import placed_secrets

_KEY = r"[A-Za-z0-9_-]"
_ALNUM = r"[A-Za-z0-9]"
# Tells a random key from a name made of words, such as the branch sk-fix-the-checkout-page.
_RANDOM = r"(?=[A-Za-z0-9_-]{0,60}?[A-Za-z0-9]{16})"


def _shape(start: str, kept: str, secret: str) -> tuple[str, re.Pattern[str]]:
    """A key that begins with `start`, at the start of a word or after an escape such as \\n or %3D."""
    literal = re.escape(start)
    boundary = rf"(?:(?<!{_ALNUM}{literal})|(?<=\\[nrt]{literal})|(?<=%[0-9A-F]{{2}}{literal}))"
    return start, re.compile(f"{literal}{boundary}{kept}({secret})")


_KEY_SHAPES = (
    _shape("bia_", "", f"{_KEY}{{43,}}"),  # our agents' tokens
    _shape("bip_", "", f"{_KEY}{{43,}}"),  # our people's tokens
    _shape("AKIA", "", "[A-Z0-9]{16,}"),  # AWS
    _shape("ASIA", "", "[A-Z0-9]{16}(?![A-Z0-9])"),
    _shape("gh", "[pousr]_", f"{_ALNUM}{{20,}}"),  # GitHub
    _shape("github_pat_", "", f"{_KEY}{{22,}}"),
    _shape("gl", "(?:pat|dt|rt|ptt|cbt|oas|agent)-", rf"{_KEY}{{20,}}(?:\.\w\w\.\w+)?"),  # GitLab
    _shape("xox", "[a-z]-", f"{_KEY}{{10,}}"),  # Slack
    _shape("xapp-", r"(?=\d-)", f"{_KEY}{{10,}}"),
    _shape("hooks.slack.com/", "(?:services|workflows|triggers)/", "[A-Za-z0-9/]{12,}"),
    _shape("discord", r"(?:app)?\.com/api/webhooks/\d+/", f"{_KEY}{{20,}}"),
    _shape("sk_", "(?:live|test)_", f"{_ALNUM}{{8,}}"),  # Stripe
    _shape("rk_", "(?:live|test)_", f"{_ALNUM}{{8,}}"),
    _shape("whsec_", "", "[A-Za-z0-9+/]{16,}=*"),
    _shape("sk-", "(?:ant|proj|svcacct|admin|or)-", f"{_KEY}{{20,}}"),  # Anthropic, OpenAI, OpenRouter
    _shape("sk-", f"(?!(?:ant|proj|svcacct|admin|or)-){_RANDOM}", f"{_KEY}{{20,}}"),
    _shape("gsk_", "", f"{_ALNUM}{{40,}}"),  # Groq
    _shape("xai-", "", f"{_ALNUM}{{40,}}"),
    _shape("AIza", "", f"{_KEY}{{30,}}"),  # Google
    _shape("GOCSPX-", "", f"{_KEY}{{20,}}"),
    _shape("ya29.", "", r"[A-Za-z0-9_.-]{19,}[A-Za-z0-9_-]"),
    _shape("npm_", "", f"{_ALNUM}{{30,}}"),
    _shape("pypi-", "(?=Ag)", f"{_KEY}{{30,}}"),
    _shape("hf_", "", f"{_ALNUM}{{30,}}"),  # Hugging Face
    _shape("SG.", "", rf"{_KEY}{{16,64}}+\.{_KEY}{{16,}}"),  # SendGrid
    _shape("shp", "(?:at|ca|pa|ss)_", "[0-9a-fA-F]{32,}"),  # Shopify
    _shape("do", "[opr]_v1_", "[0-9a-f]{64}"),  # DigitalOcean
    _shape("dckr_pat_", "", f"{_KEY}{{20,}}"),  # Docker Hub
    _shape("hvs.", "", f"{_KEY}{{24,}}"),  # Vault
    _shape("lin_api_", "", f"{_ALNUM}{{30,}}"),  # Linear
    _shape("AGE-SECRET-KEY-", "", "[A-Z0-9]{40,}"),
    _shape("api.telegram.org/bot", r"\d+:", f"{_KEY}{{30,}}"),
    _shape("eyJ", "(?<!-eyJ)(?<!_eyJ)", rf"{_KEY}{{8,}}+(?:\.{_KEY}*+){{0,3}}\.{_KEY}{{4,}}"),  # JWT
)

# A password may hold an unescaped "@" or "/". Digits and then a path are a port.
_URL_PASSWORD = re.compile(
    r""":\\?/\\?/ [^\s:/"'<>\[]{0,128}+ : (?!\d+[/?\#,])
    ( [^\s/"<>]{1,2048}(?=@) | (?>(?:(?!://)[^\s@"<>]){1,256})(?=@) )""",
    re.VERBOSE,
)
_URL_TOKEN = re.compile(r"://((?=[A-Za-z_-]{0,40}\d)[A-Za-z0-9_-]{20,}+):?(?:x-oauth-basic)?@")
_BEARER = re.compile(r"bearer(?: {1,8}|%20)([a-z0-9._~+/-]{7,}[a-z0-9_~+/-]=*)")
_BASIC = re.compile(r"Basic ([A-Za-z0-9+/]{6,}={0,2})")

_SUBSTITUTION = re.compile(r"\$\(|`")
_SHELL_OPERATOR = re.compile(r"\$\(|[`&|>]|;(?! ?[\w.%-]+=)")  # but not the next cookie

_KEY_BEGINS = re.compile(r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_ENDS = re.compile(r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_LINE = re.compile(r"[A-Za-z0-9+/]{16,}=*")
_LINE_BREAKS = r"(?>(?:\s|\\{1,4}[nr])+)"
_KEY_WITHOUT_END = re.compile(
    rf"(?:{_LINE_BREAKS}?(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+|[A-Za-z0-9+/=]{{16,}}+))+"
    rf"(?:{_LINE_BREAKS}[A-Za-z0-9+/=]++(?![^\n\"'\\.]))?"
)
# Read backwards from the last line, for output that has lost the start of the key.
_BREAKS_BACKWARDS = r"(?>(?:\s|[nr]\\{1,4})+)"
_KEY_WITHOUT_BEGINNING = re.compile(
    rf"(?>{_BREAKS_BACKWARDS}?)[A-Za-z0-9+/=]{{0,80}}?"
    rf"(?:{_BREAKS_BACKWARDS}(?>(?:(?![nr]\\)[A-Za-z0-9+/]){{16,}}))+"
)


def mask(text: str, *, names: Kept = Kept.NOWHERE) -> str:
    """Replace each secret with [masked], keeping its name or the prefix that says what it was.

    Call it after `visible`, since a colour code can split a key, and before `cut`.
    """
    # A mask changes its neighbours' context, so look again. Real text settles at once.
    for _ in range(5):
        masked = _mask_once(text, names)
        if masked == text:
            break
        text = masked
    return text


def mask_credentials(text: str) -> str:
    """For a question, where "secret: billing-db-2024" names the very thing that is being approved."""
    return mask(text, names=Kept.EVERYWHERE)


def mask_output(text: str) -> str:
    """For a log, where a sentence may name a secret and a file of settings may hold one in plain words."""
    return mask(text, names=Kept.IN_SENTENCES)


def looks_secret(text: str) -> bool:
    """Whether `mask` would hide any of this text."""
    return _mask_once(text, Kept.NOWHERE) != text


def mask_private_keys(text: str) -> str:
    if "PRIVATE KEY" not in text:
        return text
    return _replace(text, sorted(_private_keys(text)), f"{MASK} (private key)")


def _mask_once(text: str, names: Kept) -> str:
    text = mask_private_keys(text)
    spans = _secrets(text, names)
    if names is Kept.EVERYWHERE:
        spans = (_before_any_command(text, start, end) for start, end in spans)
    return _replace(text, sorted((start, end) for start, end in spans if start < end), MASK)


def _before_any_command(text: str, start: int, end: int) -> Span:
    """In `TOKEN=a1b2;./wipe.sh`, the mask must not swallow what a shell would go on to run."""
    is_enclosed = text[start - 1 : start] in ("'", '"') or text[end : end + 1] == "@"
    command = (_SUBSTITUTION if is_enclosed else _SHELL_OPERATOR).search(text, start, end)
    return start, command.start() if command else end


def _replace(text: str, spans: list[Span], replacement: str) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in spans:
        if start > done or not pieces:
            pieces += (text[done:start], replacement)
        done = max(done, end)
    return "".join(pieces) + text[done:]


def _secrets(text: str, names: Kept) -> Iterator[Span]:
    # The dotted capital I alone grows when lowered, which would shift every position after it.
    lowered = text.replace("\u0130", "I").lower()
    for start, shape in _KEY_SHAPES:
        if start in text:
            yield from (found.span(1) for found in shape.finditer(text))
    if "@" in text:
        for pattern in (_URL_PASSWORD, _URL_TOKEN):
            yield from (found.span(1) for found in pattern.finditer(text) if not is_placeholder(found[1]))
    for found in _BEARER.finditer(lowered):
        if not is_prose(text[found.start(1) : found.end(1)]):
            yield found.span(1)
    if "Basic " in text:
        yield from (found.span(1) for found in _BASIC.finditer(text) if _is_encoded_login(found[1]))
    yield from placed_secrets(text, lowered)
    yield from named_secrets(text, lowered, names)


def _is_encoded_login(encoded: str) -> bool:
    try:
        login = base64.b64decode(encoded).decode()
    except ValueError:
        return False
    return ":" in login and login.isprintable()


def _private_keys(text: str) -> Iterator[Span]:
    beginnings = list(_KEY_BEGINS.finditer(text))
    limits = [found.start() for found in beginnings] + [len(text)]
    for begins, limit in zip(beginnings, limits[1:], strict=True):
        ends = _KEY_ENDS.search(text, begins.end(), limit)
        if ends and _is_key_body(text[begins.end() : ends.start()]):
            yield begins.start(), ends.end()
        elif body := _KEY_WITHOUT_END.match(text, begins.end(), limit):
            yield begins.start(), body.end()
    previous = 0
    for ends in _KEY_ENDS.finditer(text):
        if body := _KEY_WITHOUT_BEGINNING.match(text[previous : ends.start()][::-1]):
            yield ends.start() - body.end(), ends.end()
        previous = ends.end()


def _is_key_body(between: str) -> bool:
    """False for a sentence that only names the first and last lines of a key."""
    return bool(_KEY_LINE.search(between) or (between.strip(" .…\n") and " " not in between.strip()))
