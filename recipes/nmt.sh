#!/bin/sh
# Train and score a neural translation system, on a GPU if there is one. The stages are in nmt.mk; --help lists the options.
exec sh "$(dirname "$(readlink -f "$0")")/stages/launch.sh" nmt "$@"
