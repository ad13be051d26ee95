# Train, tune and score a phrase-based translation system.

include stages/common.mk
include stages/text.mk
include stages/alignment.mk
include stages/statistical.mk

## writes a scored phrase table; source, target, links and --reordering-table FILE are added as arguments
EXTRACT = extract-phrases --smoothing kneser-ney $(threads) $(memory)
## builds the model directory; the tables and --output DIR are added as arguments
COMPILE = compile-model

ifeq ($(if $(call replaced,EXTRACT),,$(on_slurm)),)
phrases: clean.src clean.tgt links settings/EXTRACT
	($(EXTRACT) clean.src clean.tgt links --reordering-table reordering) > $@.part
else
# The same tables in two steps, of which the first runs in shards. Keep the flags in step with EXTRACT's.
.SECONDARY: counts
counts: clean.src clean.tgt links settings/EXTRACT
	paste clean.src clean.tgt links | $(call sharded,extract-phrases --counts $(threads) $(memory),files) > $@.part

phrases: counts
	score-phrases counts --smoothing kneser-ney $(threads) $(memory) --reordering-table reordering > $@.part
	rm counts
endif

tables = --phrases phrases --reordering reordering $(language_models:%=--lm %)
untuned-model: phrases $(language_models) $(call settings,COMPILE tables)
	$(COMPILE) $(tables) --output $@

model = tuned-model
include stages/system.mk
