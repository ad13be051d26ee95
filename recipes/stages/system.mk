# From the finished model to the results: system/, its translation of the test set, and that translation's score.
#
# The including recipe sets `model` to the model directory, and `model_ready` if another target stands for it. One
# with no training pairs sets `untrained`, and gets no aligner, and a score only if there is a test set.

include stages/scoring.mk

# A system never stores a command to run, so translate must be given again those that the user replaced.
replaced_stage = $(if $(call replaced,$2),--replaced $(call quote,$1=$($(firstword $2))))
replaced_before = $(call replaced_stage,tokenize,tokenize_src TOKENIZE_SRC TOKENIZE) \
    $(if $(truecasing),$(call replaced_stage,truecase,TRUECASE LEARN_TRUECASE))
replaced_after = $(if $(truecasing),$(call replaced_stage,undo-truecase,UNDO_TRUECASE)) \
    $(call replaced_stage,detokenize,DETOKENIZE)
prepare = ($(tokenize_src))$(if $(truecasing), | ($(TRUECASE) truecase.src))
restore = $(if $(truecasing),($(UNDO_TRUECASE)) | )($(DETOKENIZE))
own_text_steps = $(if $(TOKENIZED),,$(if $(strip $(replaced_before)),--prepare $(call quote,$(prepare))) \
    $(if $(strip $(replaced_after)),--restore $(call quote,$(restore))))
own_text_steps_files = $(UNDO_TRUECASE_files)$(DETOKENIZE_files)
text_steps = $(if $(TOKENIZED),--tokenized,$(if $(preparing),--preparation prepared/preparation.toml) \
    $(if $(truecasing),--truecase truecase.src) $(replaced_before) $(replaced_after)$(tokenizer_flag))

# A system keeps a word aligner for placing inline tags: the one behind the links if it is ours, or else a quick one.
ifneq ($(if $(links_other_factors),,$(saved_aligner)),)
aligner: links settings/saved_aligner
	cp $(saved_aligner) $@.part
else
aligner: $(word_pairs) settings/saved_aligner $(call optional_setting,links_other_factors)
	align $< --method diagonal $(threads) $(memory) --save $@.part > /dev/null
endif

aligner_file = $(if $(untrained)$(without_aligner),,aligner)
build_system = build-system $(model) --src $(SRC) --tgt $(TGT) $(aligner_file:%=--aligner %) $(text_steps)$(if $(search_flags), $(search_flags))
../system: $(or $(model_ready),$(model)) $(aligner_file) $(if $(truecasing),truecase.src) settings/build_system
	$(build_system)$(if $(filter tuned-model extended-model,$(model)),$(sharing)) --output $@

# Checked data comes first, so that a mistake in it shows within seconds.
all: $(if $(untrained),$(if $(has_test),data/checked ../test.bleu,../system),data/checked ../test.bleu)
