#!/bin/sh
# Train a neural system on the pairs and on back-translations of the target-language text given with --mono.
# The stages are in backtranslate.mk; --help lists the options.
exec sh "$(dirname "$(readlink -f "$0")")/stages/launch.sh" backtranslate "$@"
