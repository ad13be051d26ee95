#!/bin/bash -e
work=$(mktemp -d); trap 'rm -r "$work"' EXIT; cd "$work"; cat > pairs; cut -f 1 pairs > source; cut -f 2 pairs > target
eflomal-align -s source -t target -f forward -r reverse; symmetrize forward reverse
