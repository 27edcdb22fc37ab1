#!/bin/sh
# Ask with nothing but curl and sed. Needs BLOCKER_URL and BLOCKER_TOKEN.
set -eu

api() {
    route=$1 && shift
    curl --silent --show-error --fail --retry 10 --retry-connrefused \
        -H "Authorization: Bearer $BLOCKER_TOKEN" -H "Content-Type: application/json" \
        "$BLOCKER_URL/api/v1$route" "$@"
}

# One id for this run: it makes a retried filing harmless, and claims the answer at the end.
run=$(od -An -N12 -tx1 /dev/urandom | tr -d ' \n')

row=$(api /blockers -H "Idempotency-Key: $run" -d '{
    "action": "Decide whether to refund order 5512",
    "kind": "policy",
    "exact": true,
    "missing": "Authority to refund after 30 days",
    "options": [{"word": "refund", "meaning": "Pay back all 120 EUR"}, "deny"],
    "recommended": "refund"
}')
id=$(printf '%s' "$row" | sed -n 's|.*"url": *"[^"]*/b/\([0-9]*\)".*|\1|p')
digest=$(printf '%s' "$row" | sed -n 's|.*"asked_digest": *"\([0-9a-f]*\)".*|\1|p')
echo "Filed #$id" >&2

while printf '%s' "$row" | grep -q '"status": *"open"'; do
    row=$(api "/blockers/$id?wait=50")
done

# The claim fails with 409 if another caller has taken this answer, or it was given to another question.
row=$(api "/blockers/$id/close" -d "{\"claim\": \"$run\", \"digest\": \"$digest\"}")

# A row can show an earlier row's verdict too, so drop that before looking.
if printf '%s' "$row" | sed -E 's/"earlier": *\{("([^"\\]|\\.)*"|[^"}])*\}//' | grep -q '"verdict": *"refund"'; then
    echo "Refunding order 5512"
else
    echo "Not refunding"
fi
