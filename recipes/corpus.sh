#!/bin/sh
# Make a clean bitext from two folders of documents. The stages are in corpus.mk; --help lists the options.
exec sh "$(dirname "$(readlink -f "$0")")/stages/launch.sh" corpus "$@"
