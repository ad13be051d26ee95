# From word links to untuned-model: a phrase table, its reordering table and the language models, packed together.

## default, or best, which is slower and adds language models over word classes
PRESET = default
## how phrase probabilities are smoothed: good-turing, kneser-ney or none
SMOOTHING = good-turing
## writes a scored phrase table; source, target, links and --reordering-table FILE are added as arguments
EXTRACT = extract-phrases --smoothing $(SMOOTHING) $(threads) $(memory)
## the number of classes in each language model over word classes, such as '100 400' (default: by PRESET)
WORD_CLASSES = $(classes_of_preset)
## tokens to lines of a word, a tab and its class; -n and the number of classes are added as arguments
LEARN_CLASSES = learn-classes
## text as classes to an ARPA language model
TRAIN_CLASS_LM = train-lm -o 7 $(threads) $(memory)
## builds the model directory; the tables and --output DIR are added as arguments
COMPILE = compile-model $(threads) $(memory)

$(call require_choice,PRESET,default best)
$(call require_choice,SMOOTHING,good-turing kneser-ney none)
classes_of_preset = $(if $(filter best,$(PRESET)),200)
$(foreach number,$(WORD_CLASSES),$(if $(call is_count,$(number)),,\
    $(error setting: WORD_CLASSES cannot hold '$(number)'; give whole numbers, separated by spaces)))

# The including recipe may give the tables' target side more factors than the word.
phrase_targets ?= clean.tgt
has_target_factors = $(filter-out clean.tgt,$(phrase_targets))
extraction_settings = settings/EXTRACT $(call optional_setting,has_target_factors)

ifeq ($(if $(call replaced,EXTRACT),,$(on_slurm)),)
phrases: clean.src $(phrase_targets) links $(extraction_settings)
	($(EXTRACT) clean.src $(phrase_targets) links --reordering-table reordering) > $@.part
else
# The same tables in two steps, of which the first runs in shards.
.SECONDARY: counts
counts: clean.src $(phrase_targets) links $(extraction_settings)
	paste clean.src $(phrase_targets) links | $(call sharded,extract-phrases --counts $(threads) $(memory),files) > $@.part

phrases: counts
	score-phrases counts --smoothing $(SMOOTHING) $(threads) $(memory) --reordering-table reordering > $@.part
	rm counts
endif

# Classes are few, so their n-grams can be long, and they catch agreement among words never seen together.
class_text = clean.tgt $(if $(has_mono),text/mono.tgt)
as_classes = awk 'NR == FNR { class[$$1] = $$2; next } { for (i = 1; i <= NF; i++) $$i = class[$$i]; print }'
class_maps = $(sort $(WORD_CLASSES:%=classes-%))

$(class_maps): classes-%: $(class_text) $(call settings,LEARN_CLASSES class_text)
	cat $(class_text) | ($(LEARN_CLASSES) -n $*) > $@.part

$(class_maps:%=%.arpa): %.arpa: % settings/TRAIN_CLASS_LM
	$(as_classes) $< $(class_text) | ($(TRAIN_CLASS_LM)) > $@.part

tables = --phrases phrases --reordering reordering $(language_models:%=--lm %) \
    $(foreach map,$(class_maps),--class-lm $(map).arpa $(map))$(if $(factor_flags), $(factor_flags))
untuned-model: phrases $(language_models) $(class_maps:%=%.arpa) $(lemma_table) $(factor_models) \
    $(call settings,COMPILE tables)
	$(COMPILE) $(tables) --output $@
