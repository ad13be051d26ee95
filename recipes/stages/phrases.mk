# From word links to untuned-model: a phrase table, its reordering table and the language models, packed together.

## default, or best, which is slower and sets WORD_CLASSES, OPERATIONS, JOINT_MODEL and UNKNOWN_WORDS
PRESET = default
## how phrase probabilities are smoothed: good-turing, kneser-ney or none
SMOOTHING = good-turing
## writes a scored phrase table; source, target, links and --reordering-table FILE are added as arguments
EXTRACT = extract-phrases --smoothing $(SMOOTHING) $(pruning) $(threads) $(memory)
## the number of classes in each language model over word classes, such as '100 400' (default: by PRESET)
WORD_CLASSES = $(classes_of_preset)
## tokens to lines of a word, a tab and its class; -n and the number of classes are added as arguments
LEARN_CLASSES = learn-classes$(if $(memory), $(memory))
## text as classes to an ARPA language model
TRAIN_CLASS_LM = train-lm -o 7 $(ngram_pruning) $(threads) $(memory)
## what each operation sequence model reads: words, or a number of classes, as in 'words 200' (default: by PRESET)
OPERATIONS = $(operations_of_preset)
## sequences of operations to an ARPA language model
TRAIN_OPERATIONS = train-lm -o 5 $(ngram_pruning) $(threads) $(memory)
## yes adds a small network that scores each word in its source and target context; or no (default: by PRESET)
JOINT_MODEL = $(if $(is_best),yes,no)
## writes that network; source, target and links are added as arguments
TRAIN_JOINT_MODEL = train-joint-model --seed $(SEED) $(memory)
## split translates an unknown word by its known parts or by another form of it; or copy (default: by PRESET)
UNKNOWN_WORDS = $(unknown_words_of_preset)
## builds the model directory; the tables and --output DIR are added as arguments
COMPILE = compile-model $(threads) $(memory)
shipped_EXTRACT := $(value EXTRACT)
shipped_TRAIN_CLASS_LM := $(value TRAIN_CLASS_LM)
shipped_TRAIN_OPERATIONS := $(value TRAIN_OPERATIONS)
shipped_COMPILE := $(value COMPILE)

$(call require_choice,PRESET,default best)
$(call require_choice,SMOOTHING,good-turing kneser-ney none)
is_best = $(filter best,$(PRESET))
classes_of_preset = $(if $(is_best),200)
operations_of_preset = $(if $(is_best),words 200)
unknown_words_of_preset = $(if $(and $(is_best),$(if $(FACTORS),,yes)),split,copy)
operation_classes = $(sort $(filter-out words,$(OPERATIONS)))
$(call require_choice,JOINT_MODEL,yes no)
$(call require_choice,UNKNOWN_WORDS,copy $(if $(FACTORS),,split))
$(foreach number,$(operation_classes),$(if $(call is_count,$(number)),,\
    $(error setting: OPERATIONS cannot hold '$(number)'; give words or whole numbers, separated by spaces)))
$(foreach number,$(WORD_CLASSES),$(if $(call is_count,$(number)),,\
    $(error setting: WORD_CLASSES cannot hold '$(number)'; give whole numbers, separated by spaces)))

# Whole, the models of classes and operations would hold four fifths of a large system's n-grams.
ngram_pruning = $(if $(pruning),--prune 0 0 1 $(pruning))
further_models = $(filter-out 0,$(words $(if $(call is_shipped,TRAIN_CLASS_LM),$(WORD_CLASSES)) \
    $(if $(call is_shipped,TRAIN_OPERATIONS),$(OPERATIONS))))

# The including recipe may give the tables' target side more factors than the word.
phrase_targets ?= clean.tgt
has_target_factors = $(filter-out clean.tgt,$(phrase_targets))
extraction_settings = settings/EXTRACT $(call optional_setting,has_target_factors)

ifeq ($(if $(call replaced,EXTRACT),,$(on_slurm)),)
phrases phrases.packed.gz: clean.src $(phrase_targets) links $(extraction_settings)
	($(EXTRACT) clean.src $(phrase_targets) links --reordering-table $(@:phrases%=reordering%)$(table_flags)) $(table_redirection)
else
# The same tables in two steps, of which the first runs in shards.
.SECONDARY: counts
counts: clean.src $(phrase_targets) links $(extraction_settings)
	paste clean.src $(phrase_targets) links | $(call sharded,extract-phrases --counts $(threads) $(memory),files) > $@.part

phrases phrases.packed.gz: counts
	score-phrases counts --smoothing $(SMOOTHING) $(pruning) $(threads) $(memory) \
	    --reordering-table $(@:phrases%=reordering%)$(table_flags) $(table_redirection)
	rm counts
endif

# Classes are few, so their n-grams can be long, and they catch agreement among words never seen together.
class_text = clean.tgt $(if $(has_mono),$(mono_text))
as_classes = awk 'NR == FNR { class[$$1] = $$2; next } { for (i = 1; i <= NF; i++) $$i = class[$$i]; print }'
class_maps = $(sort $(WORD_CLASSES:%=classes-%))

$(sort $(class_maps) $(operation_classes:%=classes-%)): classes-%: $(class_text) $(call settings,LEARN_CLASSES class_text)
	cat $(class_text) | ($(LEARN_CLASSES) -n $*) > $@.part

$(class_maps:%=%.arpa): %.arpa: % settings/TRAIN_CLASS_LM
	$(as_classes) $< $(class_text) | ($(TRAIN_CLASS_LM)) > $@.part

# Word translations and jumps in one sequence, so that each is chosen in view of those before, across phrase boundaries.
word_operations = $(if $(filter words,$(OPERATIONS)),operations.arpa)
class_operations = $(operation_classes:%=operations-%.arpa)

operations.arpa: clean.src clean.tgt links settings/TRAIN_OPERATIONS
	extract-phrases --operations clean.src clean.tgt links $(memory) | ($(TRAIN_OPERATIONS)) > $@.part

$(operation_classes:%=source-classes-%): source-classes-%: clean.src settings/LEARN_CLASSES
	($(LEARN_CLASSES) -n $*) < $< > $@.part

$(class_operations): operations-%.arpa: source-classes-% classes-% links settings/TRAIN_OPERATIONS
	paste <($(as_classes) $< clean.src) <($(as_classes) classes-$* clean.tgt) links | \
	    extract-phrases --operations $(memory) | ($(TRAIN_OPERATIONS)) > $@.part

joint_model = $(if $(filter yes,$(JOINT_MODEL)),joint-model)

joint-model: clean.src clean.tgt links settings/TRAIN_JOINT_MODEL
	($(TRAIN_JOINT_MODEL) clean.src clean.tgt links) > $@.part

feature_flags = $(word_operations:%=--operations %) $(if $(filter split,$(UNKNOWN_WORDS)),--split-unknown) \
    $(joint_model:%=--joint-model %) $(compound_list:%=--compounds %) $(foreach \
    number,$(operation_classes),--class-operations operations-$(number).arpa source-classes-$(number) classes-$(number))
tables = --phrases phrases$(packed) --reordering reordering$(packed) $(language_models:%=--lm %) \
    $(foreach map,$(class_maps),--class-lm $(map).arpa $(map))$(if $(factor_flags), $(factor_flags))$(if \
    $(strip $(feature_flags)), $(strip $(feature_flags)))
untuned-model: phrases$$(packed) $$(language_models) $(class_maps:%=%.arpa) $(lemma_table) $(factor_models) \
    $(word_operations) $(class_operations) $(joint_model) $(compound_list) $(call settings,COMPILE tables)
	$(COMPILE) $(tables)$(sharing) --output $@
