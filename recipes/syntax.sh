#!/bin/sh
# Train, tune and score a tree-to-string translation system. The stages are in syntax.mk; --help lists the options.
exec sh "$(dirname "$(readlink -f "$0")")/stages/launch.sh" syntax "$@"
