# Train a neural system on the pairs and on back-translations of the target-language text given with --mono.

include stages/common.mk
include stages/text.mk

## the kind of system that translates the monolingual text: nmt or pbsmt
REVERSE = nmt
## target tokens to source tokens; the reverse model is added as an argument
BACKTRANSLATE = decode-beam $(threads) $(device)
## the word put before each back-translated source, so that the model can tell it from a real one; empty for none
TAG = <backtranslated>
## back-translated pairs for each real one, at most; real pairs are repeated to reach it
RATIO = 1

$(call require_choice,REVERSE,nmt pbsmt)
$(if $(has_mono),,$(error setting: back-translation needs target-language text; give it with --mono))
$(if $(call is_count,$(RATIO)),,$(error setting: RATIO cannot be '$(RATIO)'; give a whole number from 1 up))
$(if $(word 2,$(TAG)),$(error setting: TAG cannot be '$(TAG)'; give one token))
reverse_recipe = $(REVERSE)
training_pairs = mixed.pairs
source_flags += $(if $(TAG),--tag=$(call quote,$(TAG)))
light_targets += mono.src mixed.pairs
gpu_targets += mono.src

include stages/alignment.mk
include stages/guidance.mk
include stages/neural.mk
include stages/ensemble.mk
include stages/side_systems.mk
include stages/given_systems.mk
$(call require_system,REVERSE_SYSTEM,$(TGT),$(SRC),)

mono.src: text/mono.tgt $(reverse_ready) settings/BACKTRANSLATE
	$(call sharded,$(BACKTRANSLATE) $(reverse_model)) < $< > $@.part
	$(call require_same_lines,$<)

# Tagged as in Caswell, Chelba and Grangier (2019).
synthetic.pairs: mono.src text/mono.tgt $(call settings,TAG CLEAN)
	paste mono.src <(tr '\t' ' ' < text/mono.tgt) | ($(CLEAN)) \
	    | TAG=$(call quote,$(TAG)$(if $(TAG), )) awk '{ print ENVIRON["TAG"] $$0 }' > $@.part

mixed.pairs: pairs synthetic.pairs settings/RATIO
	real=$$(($$(wc -l < pairs) * $(RATIO))) synthetic=$$(wc -l < synthetic.pairs)
	for _ in $$(seq $$((synthetic > real ? (synthetic + real - 1) / real : 1))); do cat pairs; done > $@.part
	cat synthetic.pairs >> $@.part

include stages/system.mk
