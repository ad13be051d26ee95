#!/bin/sh
# Train, tune and score a phrase-based translation system. The stages are in pbsmt.mk; --help lists the options.
exec sh "$(dirname "$(readlink -f "$0")")/stages/launch.sh" pbsmt "$@"
