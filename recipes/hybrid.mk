# Train a phrase-based and a neural system, and a reranker that chooses among the candidates of both.

include stages/common.mk
include stages/text.mk
include stages/alignment.mk
include stages/statistical.mk
include stages/phrases.mk
include stages/neural.mk

## more networks that judge the candidates, each costing as much to train as the first: reverse, right-to-left, or none
JUDGES = reverse right-to-left
## how many candidates each model offers
CANDIDATES = 12
## n-best lists to weights; --init FILE and the dev reference are added as arguments
TUNE_RERANKER = mert --method mira -tok none --seed $(SEED) $(threads)

judges = $(filter-out none,$(JUDGES))
$(foreach judge,$(filter-out reverse right-to-left,$(judges)),\
    $(error setting: JUDGES cannot hold '$(judge)'; choose among: reverse right-to-left none))
$(if $(call is_count,$(CANDIDATES)),,$(error setting: CANDIDATES cannot be '$(CANDIDATES)'; give a whole number from 1 up))
reverse_recipe = nmt
right-to-left_recipe = nmt
include stages/side_systems.mk

features = Forward=neural:neural-model Agreement=agreement:tuned-model Words=length Links=align:aligner \
    $(foreach arpa,$(language_models),LM-$(basename $(arpa))=lm:$(arpa)) \
    $(if $(filter reverse,$(judges)),Reverse=reverse:reverse/system/models/main) \
    $(if $(filter right-to-left,$(judges)),RightToLeft=right-to-left:right-to-left/system/models/main)
feature_flags = $(features:%=--feature %)
gpu_targets += dev.nbest dev.rescored

dev.nbest: training-finished tuned-model text/dev.src settings/CANDIDATES
	for model in neural-model tuned-model; do
	    decode-beam $$model --nbest $(CANDIDATES) $(threads) $(device) < text/dev.src
	done > $@.part

dev.rescored: dev.nbest aligner $(judges:%=%.finished) settings/features
	rerank --source text/dev.src --drop-own $(feature_flags) $(threads) $(device) < $< > $@.part

# Tuning starts from the neural model's own choice.
reranker-weights: dev.rescored text/dev.tgt settings/TUNE_RERANKER
	($(TUNE_RERANKER) --init <(echo 'Forward= 0 1') text/dev.tgt) < $< > $@.part

model = neural-model tuned-model $(feature_flags) --weights reranker-weights --candidates $(CANDIDATES)
model_ready = reranker-weights
include stages/system.mk
