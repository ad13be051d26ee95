# Train, tune and score a phrase-based translation system.

include stages/common.mk
include stages/text.mk
include stages/alignment.mk
include stages/statistical.mk

## writes a scored phrase table; source, target, links and --reordering-table FILE are added as arguments
EXTRACT = extract-phrases --smoothing kneser-ney $(threads) $(memory)
## builds the model directory; the tables and --output DIR are added as arguments
COMPILE = compile-model

phrases: clean.src clean.tgt links settings/EXTRACT
	($(EXTRACT) clean.src clean.tgt links --reordering-table reordering) > $@.part

tables = --phrases phrases --reordering reordering $(language_models:%=--lm %)
untuned-model: phrases $(language_models) $(call settings,COMPILE tables)
	$(COMPILE) $(tables) --output $@

model = tuned-model
include stages/system.mk
