"""What a person types to the bot: a code, or a reply to one of its messages."""

from django.utils import timezone

from inbox.blockers.actions.locking import lock_blocker, require_open
from inbox.blockers.rules.options import ACK, folded
from inbox.chat.actions import posting
from inbox.chat.actions.answering import act, once, require_no_secret
from inbox.chat.actions.linking import recover, use_code
from inbox.chat.queries.accounts import SLACK, account_of, responder
from inbox.chat.queries.cards import stamp_of
from inbox.chat.queries.forms import form_for, require_offered
from inbox.chat.rules import buttons
from inbox.chat.rules.buttons import Button, read_button
from inbox.chat.rules.cards import NOTE_FIELD, Form
from inbox.chat.rules.codes import code_in
from inbox.core.errors import Invalid, Refused
from inbox.core.links import base_url
from inbox.core.state import claim_once_per_day
from inbox.core.transactions import atomic_write
from inbox.models import Blocker, ChatAccount, Post


@atomic_write
def receive_words(*, service: str, user_id: str, text: str, receipt: str, replies_to: str = "") -> None:
    outcome = once(receipt, lambda: _understand(service, user_id, text, replies_to))
    if account := account_of(service, user_id):
        recover(account)
    if not isinstance(outcome, Refused):
        said = outcome
    elif account or claim_once_per_day(
        f"stranger {service} {user_id} {timezone.now():%H:%M} {outcome.status}"
    ):
        said = outcome.detail
    else:
        said = ""  # A stranger's flood would use up the bot's rate.
    if said:
        posting.say(service, user_id, said)


def prompt(service: str, user_id: str, button: Button) -> str:
    """Asks for what the button needs, as a reply."""
    posting.send(posting.new_post(service, user_id, Post.Kind.PROMPT, [button.row], button=button.data))
    return ""


def _understand(service: str, user_id: str, text: str, replies_to: str) -> str:
    posts = Post.objects.filter(reference=replies_to, service=service, place=user_id)
    post = posts.exclude(kind=Post.Kind.FOLD).first() if replies_to else None
    if post is None and (code := code_in(text)):
        return use_code(service=service, user_id=user_id, code=code)
    account = responder(service, user_id)
    if post is None:
        how = "" if service == SLACK else ", or reply to it with a note"
        linked = f"You are linked to {account.person.name}, and all the rows are at {base_url()}/"
        if text.startswith("/"):
            return f"Rows and pages come here. {linked}"
        return f"That answered nothing. Use the buttons of a row's message{how}. {linked}"
    row = lock_blocker(post.rows.values_list("pk", flat=True).get())
    require_open(row)
    if not text.strip():
        raise Invalid("Nothing was sent: only text is taken here.")
    if post.kind == Post.Kind.PROMPT:
        return _fill_in(account, row, read_button(post.button), text)
    if folded(text) == ACK:
        return act(account, Button(row.pk, stamp_of(row), buttons.ACK))
    return _draft(account, row, text)


def _fill_in(account: ChatAccount, row: Blocker, button: Button, text: str) -> str:
    require_offered(row, button)
    if button.does == buttons.NOTE:
        return _draft(account, row, text)
    if not button.is_word or (form := form_for(row, button)) is None:
        return act(account, button, note=text)
    try:
        return act(account, button, values=_values(form, text))
    except Invalid as refusal:
        posting.say(account.service, account.user_id, _in_the_forms_words(refusal, form))
        return prompt(account.service, account.user_id, button)


def _in_the_forms_words(refusal: Refused, form: Form) -> str:
    labels = {f"values.{field.name}": field.label for field in form.fields}
    return refusal.detail.replace(f"`{refusal.field}`", labels.get(refusal.field, "That"))


def _values(form: Form, text: str) -> dict[str, str]:
    names = [field.name for field in form.fields if field.name != NOTE_FIELD]
    lines = [text] if len(names) == 1 else text.strip().splitlines()
    if len(lines) != len(names):
        raise Invalid(f"Nothing was sent: it takes {len(names)} lines, one for each value.")
    return dict(zip(names, lines, strict=True))


def _draft(account: ChatAccount, row: Blocker, text: str) -> str:
    """Typed words never answer by themselves: "no idea" starts with a word, and "approve?" only asks."""
    require_no_secret(text, row)
    posting.send(
        posting.new_post(
            account.service, account.user_id, Post.Kind.DRAFT, [row.pk], note=text, button=stamp_of(row)
        )
    )
    return ""
