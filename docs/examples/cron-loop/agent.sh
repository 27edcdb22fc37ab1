#!/bin/sh
# Stands in for a real agent. It uses no network: it only reads and edits STATE.md.
set -eu
question="Publish the spring price list"

if grep -q "^- Price list" STATE.md; then
    echo "Nothing left to do."
elif row=$(grep "$question" STATE.md); then
    case $row in
        *"answered: publish"*) outcome="published" ;;
        *"answered: "* | *" returned with no verdict"*) outcome="held back" ;;
        *) echo "Still waiting, so doing other work."; exit ;;
    esac
    sed -i.bak "/$question/d" STATE.md && rm STATE.md.bak
    echo "- Price list $outcome." | tee -a STATE.md
else
    sed -i.bak "/^|---/a\\
| $question | HIGH | $(date +%Y-%m-%d) | policy | publish (recommended); hold |
" STATE.md && rm STATE.md.bak
    echo "Asked a person."
fi
