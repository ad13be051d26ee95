# The body of a recipe stage's job. Whoever submits it puts `command` and `status_file` in front.
# shellcheck shell=bash disable=SC2154

# The stage gets a process group of its own, to be signalled as one. With its trap, the stage's
# shell outlives a TERM, and so does the job, until the command has saved its work.
set -m
bash -e -o pipefail -c "trap : TERM; $command" &
stage=$!
set +m

# Slurm sends USR1 to this script alone, shortly before the time limit, if the stage can resume.
# On preemption it sends TERM to every process, and requeues the job itself.
near_time_limit=
trap 'signalled=yes near_time_limit=yes; kill -TERM -- -$stage' USR1
trap 'signalled=yes' TERM

signalled=yes
while [ "$signalled" ]; do # A signal makes wait return early.
    signalled=
    wait $stage
    status=$?
done

echo "$status" > "$status_file"
if [ "$status" != 0 ] && [ "$near_time_limit" ]; then
    echo "near the time limit: requeueing job $SLURM_JOB_ID"
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
