#!/usr/bin/env bash
# Redraws the pictures in this folder from the sample corpus. Needs mtkit's venv on PATH, and Chromium.
# Usage: draw.sh WORK, where WORK/pbsmt and WORK/nmt are the demos' work folders, made here if they are not there yet.
set -euo pipefail
images=$(dirname "$(readlink -f "$0")")
sample=$images/../../recipes/sample
mkdir -p "$1" && cd "$1"
for recipe in pbsmt nmt; do
    [ -e $recipe/test.hyp ] || mtkit demo --recipe $recipe --work $recipe
done

pair=$'we stayed at home because it was cold .\twir sind zu Hause geblieben , weil es kalt war .'
echo '0-0 1?1 1-4 2-2 3-3 4?5 4-6 5-7 6-9 7-8 8-10' > gold.links # model-written, like the sample
cat pbsmt/stages/pairs - <<< "$pair" | align --method diagonal --append | tail -n 1 |
    plot-alignment --gold gold.links --output "$images/links.svg"
plot-alignment --model nmt/system --head all --output "$images/attention.svg" <<< "$pair"
plot-training nmt/stages/neural-model --by epochs --output "$images/curves.svg"

compare-systems --ref "$sample/test.de" --source "$sample/test.en" --train "$sample/train.de" \
    pbsmt/test.hyp nmt/test.hyp --html report.html > report.txt
flags=(--headless --disable-gpu --disable-background-networking --disable-lcd-text --hide-scrollbars)
[ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
chromium "${flags[@]}" --user-data-dir=browser --window-size=1140,1520 --screenshot=report.png report.html
# A small palette makes the file a quarter of the size.
python -c 'import sys; from PIL import Image
Image.open("report.png").convert("RGB").quantize(48, Image.FASTOCTREE).save(sys.argv[1], optimize=True)' "$images/report.png"
