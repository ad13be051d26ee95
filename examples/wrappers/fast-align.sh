#!/bin/bash -e
work=$(mktemp -d); trap 'rm -r "$work"' EXIT; cd "$work"; sed 's/|||/BARS/g; s/\t/ ||| /' > pairs
fast_align -i pairs -d -o -v > forward; fast_align -i pairs -d -o -v -r > reverse; symmetrize forward reverse
