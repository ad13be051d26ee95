#!/bin/sh
# Train a phrase-based and a neural system, and a reranker that chooses among the candidates of both.
# The stages are in hybrid.mk; --help lists the options.
exec sh "$(dirname "$(readlink -f "$0")")/stages/launch.sh" hybrid "$@"
