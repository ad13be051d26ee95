# Adapt the system or pretrained model given with --from to new pairs, and score it before and after.
#
# If the adapted system does not beat the original on the dev set, system/ is the original.

# `mtkit recipe` then sets FROM, and with --general also GENERAL, the data options for that set.
starting_system = from
# A few hundred pairs must still give a dev set that can choose.
data_flags = --hold-out 100
include stages/common.mk
include stages/scoring.mk

## tab-separated raw pairs to the pairs worth training on; a pair may have several sentences
CLEAN = clean-corpus --max-length 250
## for a pretrained model, full or lora (default: by its size and the device)
METHOD =
## the share of the original's weights in the result, from 0 to 1: more forgets less (default: by kind of model)
ORIGINAL_SHARE =
## for a pretrained model, how many earlier source sentences it learns to read; an empty line in the data ends a document
CONTEXT = 0
## more flags for adapt-system, such as '--epochs 3 --learning-rate 0.002'
ADAPT_FLAGS =
## where a network runs: cpu, cuda or cuda:N (default: CUDA when present, and cuda in a job with GPUS)
DEVICE =

$(if $(METHOD),$(call require_choice,METHOD,full lora))
has_context = $(filter-out 0,$(CONTEXT))
$(if $(has_context),$(call require_documents))
$(if $(and $(on_slurm),$(filter-out 1,$(NODES))),$(warning note: NODES has no effect, since adapting runs in one process))
device = $(call resource,--device,$(job_device))
languages = --src $(SRC) --tgt $(TGT)
light_targets := $(filter-out ../system,$(light_targets)) pairs documents general/test.src test.before general.before general.after
training_targets += ../system
gpu_targets += test.before general.before general.after

pairs: data/train.src data/train.tgt settings/CLEAN
	paste <(tr '\t' ' ' < $<) <(tr '\t' ' ' < data/train.tgt) | ($(CLEAN)) > $@.part
	$(call require,[ -s $@.part ],CLEAN kept no training pair; check the data or relax it)

# Documents keep their repeated pairs. The source of a pair that CLEAN dropped is still the context of the next.
documents: pairs data/train.src data/train.tgt
	paste <(tr '\t' ' ' < data/train.src) <(tr '\t' ' ' < data/train.tgt) \
	    | awk -F '\t' 'NR == FNR { kept[$$0]; next } { print ($$0 in kept ? $$0 : $$1 "\t") }' $< - > $@.part

training_pairs = $(if $(has_context),documents,pairs)
adapt = adapt-system $(FROM) $(training_pairs)$(if $(has_context), --context $(CONTEXT)) --dev data/dev.src data/dev.tgt $(languages) --seed $(SEED) \
    $(if $(has_mono),--mono data/mono.tgt) $(if $(TOKENIZED),--tokenized) $(METHOD:%=--method %) \
    $(ORIGINAL_SHARE:%=--original-share %) $(ADAPT_FLAGS) $(threads) $(memory) $(device)
adapt_files = $(FROM_files)
../system: $(training_pairs) data/dev.src data/dev.tgt data/mono.tgt settings/adapt
	$(adapt) --work adapting --output $@ > dev.scores

# A model that is taught a new pair of languages has no scores from before, and gets empty files here.
original = $(TRANSLATE) $(FROM) $(languages)
original_files = $(FROM_files)$(TRANSLATE_files)
test.before general.before: %.before: $$(sources_of_$$*) settings/original | ../system
	if [ -s dev.scores ]; then $(call sharded,$(original)) < $<; fi > $@.part
sources_of_test = data/test.src
sources_of_general = general/test.src

general_check = prepare-data $(languages) $(GENERAL) --output general
general_check_files = $(GENERAL_files)
general/test.src: settings/general_check
	$(general_check)
	touch $@

general.after: ../system general/test.src settings/TRANSLATE
	$(call sharded,$(TRANSLATE) ../system) < general/test.src > $@.part
	$(call require_same_lines,general/test.src)

all: data/checked $(if $(GENERAL),general/test.src) ../test.bleu test.before $(if $(GENERAL),general.before general.after)
