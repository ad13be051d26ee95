#!/bin/sh
# Build a rule-based translation system from a grammar file. The stages are in rules.mk; --help lists the options.
exec sh "$(dirname "$(readlink -f "$0")")/stages/launch.sh" rules "$@"
