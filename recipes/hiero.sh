#!/bin/sh
# Train, tune and score a hierarchical translation system. The stages are in hiero.mk; --help lists the options.
exec sh "$(dirname "$(readlink -f "$0")")/stages/launch.sh" hiero "$@"
