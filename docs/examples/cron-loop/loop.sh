#!/bin/sh
# One turn of an agent that cron starts, and that talks to people only through its state file.
#
#   blocker login https://inbox.example        # once: cron has none of your shell's variables
#   */30 * * * * cd /srv/shop && sh loop.sh    # in the crontab, with `blocker` on its PATH
#
# The arguments are the agent's command, for example: sh loop.sh claude -p "Read STATE.md and carry on"
set -u
[ $# -gt 0 ] || set -- sh "$(dirname "$0")/agent.sh"

# An inbox that is away must not stop the work, so none of the `blocker` lines ends the turn.
blocker verify          # close the rows whose checks now pass
blocker sync STATE.md   # bring the answers in

"$@"
status=$?

blocker sync STATE.md   # send the new questions, and close the rows that the agent removed

# Waiting for an answer, or having nothing to do, is no stall. Three failed turns in a row are.
if [ $status -eq 0 ]; then
    blocker heartbeat --every 30m
else
    blocker heartbeat --every 30m --progress "the agent fails"
fi
exit $status
