# What a phrase-based model does with --factors. Include it after text.mk, and before alignment.mk and phrases.mk.

factored_data = allowed

## with --factors, the source and the target factor to align on, counted from 0: 1-1 is lemma to lemma
ALIGN_FACTORS = 0-0
## with --factors, yes translates a word that the phrase table lacks by its lemma, which is factor 1; or no
LEMMA_BACKOFF = yes
## with --factors, the target factors that each get a language model, such as 2 for the tag
FACTOR_LM =
## a target factor's text to an ARPA language model
TRAIN_FACTOR_LM = train-lm -o 7 $(threads) $(memory)

ifeq ($(FACTORS),)
$(foreach name,ALIGN_FACTORS LEMMA_BACKOFF FACTOR_LM TRAIN_FACTOR_LM,\
    $(if $(call replaced,$(name)),$(error setting: $(name) is for word|lemma|tag data; add --factors)))
else
aligned_factors = $(subst -, ,$(ALIGN_FACTORS))
$(if $(filter-out 2,$(words $(aligned_factors)))$(strip $(call without,0 1 2 3 4 5 6 7 8 9,$(aligned_factors))),\
    $(error setting: ALIGN_FACTORS cannot be '$(ALIGN_FACTORS)'; give a source and a target factor, as in 1-1))
$(call require_choice,LEMMA_BACKOFF,yes no)
$(foreach factor,$(FACTOR_LM),$(if $(call is_count,$(factor)),,\
    $(error setting: FACTOR_LM cannot hold '$(factor)'; give factors from 1 up, separated by spaces)))

linked_pairs = $(if $(filter-out 0,$(aligned_factors)),factors.pairs,$(word_pairs))
lm_factors = $(sort $(FACTOR_LM))
phrase_targets = $(if $(lm_factors),factors.tgt,clean.tgt)
lemma_table = $(if $(filter yes,$(LEMMA_BACKOFF)),lemma-phrases)
factor_models = $(lm_factors:%=factor-%.arpa)
factor_flags = --factors $(lemma_table:%=--lemma-phrases %) $(factor_models:%=--factor-lm %)
light_targets += factors.% lemmas.src

factors.aligned.src: pairs settings/ALIGN_FACTORS
	cut -f 1 $< | select-factors $(word 1,$(aligned_factors)) > $@.part

factors.aligned.tgt: pairs settings/ALIGN_FACTORS
	cut -f 2 $< | select-factors $(word 2,$(aligned_factors)) > $@.part

factors.pairs: factors.aligned.src factors.aligned.tgt
	paste factors.aligned.src factors.aligned.tgt > $@.part

factors.tgt: pairs settings/lm_factors
	cut -f 2 $< | select-factors 0 $(lm_factors) > $@.part

$(factor_models): factor-%.arpa: pairs settings/TRAIN_FACTOR_LM
	cut -f 2 $< | select-factors $* | ($(TRAIN_FACTOR_LM)) > $@.part

lemmas.src: pairs
	cut -f 1 $< | select-factors 1 > $@.part

# Only single words back off, so longer phrases are left out.
lemma-phrases: lemmas.src $(phrase_targets) links $(call settings,EXTRACT phrase_targets)
	($(EXTRACT) lemmas.src $(phrase_targets) links) | awk '$$2 == "|||"' > $@.part
endif
