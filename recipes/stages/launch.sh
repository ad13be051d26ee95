#!/bin/sh
# Runs `mtkit recipe NAME ...` with the mtkit that these recipes belong to.
set -eu
above=$(dirname "$(dirname "$(dirname "$(readlink -f "$0")")")")
if [ -x "$above/.venv/bin/mtkit" ]; then # a checkout, after make venv
    exec "$above/.venv/bin/mtkit" recipe "$@"
elif [ -x "$above/../../../../bin/mtkit" ] && [ -f "$above/__main__.py" ]; then # PREFIX/lib/pythonX/site-packages/mtkit
    exec "$above/../../../../bin/mtkit" recipe "$@"
elif command -v mtkit > /dev/null; then
    exec mtkit recipe "$@"
elif [ -f "$above/mtkit/__main__.py" ] && python3 -c 'import numba, sacrebleu' 2> /dev/null; then
    PYTHONPATH="$above${PYTHONPATH:+:$PYTHONPATH}" exec python3 -P -m mtkit recipe "$@"
fi
echo "$1: mtkit is not installed; run 'make venv' in $above" >&2
exit 1
