# Train a phrase-based and a neural system, and a reranker that chooses among the candidates of both.
#
# It reuses whatever pbsmt.sh and nmt.sh have finished in the same --work, or the systems named below.

include stages/common.mk
include stages/text.mk
include stages/alignment.mk
include stages/statistical.mk
include stages/phrases.mk
include stages/guidance.mk
include stages/neural.mk
include stages/ensemble.mk

## PATH: a finished neural system, on text prepared alike, to use in place of a new one
NEURAL_SYSTEM =
## PATH: a finished statistical system, on text prepared alike, to use in place of a new one
STATISTICAL_SYSTEM =
## more networks that judge the candidates, each as costly as the first: reverse, right-to-left, or none (default: by PRESET)
JUDGES = $(if $(is_best),reverse right-to-left,none)
## how many candidates each model offers
CANDIDATES = 12
## n-best lists to weights; --init FILE and the dev reference are added as arguments
TUNE_RERANKER = mert --method mira -tok none --seed $(SEED) $(threads)

judges = $(filter-out none,$(JUDGES))
$(foreach judge,$(filter-out reverse right-to-left,$(judges)),\
    $(error setting: JUDGES cannot hold '$(judge)'; choose among: reverse right-to-left none))
$(if $(call is_count,$(CANDIDATES)),,$(error setting: CANDIDATES cannot be '$(CANDIDATES)'; give a whole number from 1 up))
uses_reverse = $(filter reverse,$(judges))
uses_right_to_left = $(filter right-to-left,$(judges))

reverse_recipe = nmt
include stages/side_systems.mk
include stages/given_systems.mk
$(call require_system,REVERSE_SYSTEM,$(TGT),$(SRC),neural)
$(call require_system,NEURAL_SYSTEM,$(SRC),$(TGT),neural)
$(call require_system,STATISTICAL_SYSTEM,$(SRC),$(TGT),statistical)

# A given path may hold spaces, so make's lists hold only the networks' names, and network_folder comes before each.
given_members = $(call plain_shell,cd $(NEURAL_SYSTEM)/models && ls model?/network.toml 2> /dev/null)
network_names = $(if $(NEURAL_SYSTEM),main $(given_members:%/network.toml=%),$(networks))
network_folder = $(if $(NEURAL_SYSTEM),$(NEURAL_SYSTEM)/models/)
neural = $(foreach name,$(network_names),$(network_folder)$(name))
ranks = $(wordlist 1,$(words $(network_names)),$(network_numbers))
forward_name = Forward$(filter-out 1,$1)
statistical = $(if $(STATISTICAL_SYSTEM),$(STATISTICAL_SYSTEM)/models/main,tuned-model)
parts = $(neural) $(statistical)
parts_files = $(NEURAL_SYSTEM_files)$(STATISTICAL_SYSTEM_files)
parts_ready = $(if $(NEURAL_SYSTEM),,$(networks_ready)) $(if $(STATISTICAL_SYSTEM),,tuned-model) settings/parts
features = $(foreach rank,$(ranks),--feature \
    $(call forward_name,$(rank))=neural:$(network_folder)$(word $(rank),$(network_names))) \
    --feature Samples=samples:$(network_folder)$(firstword $(network_names)) \
    --feature Consensus=consensus --feature Words=length \
    --feature Links=align:aligner $(foreach arpa,$(language_models),--feature LM-$(basename $(arpa:.gz=))=lm:$(arpa)) \
    $(if $(uses_reverse),--feature Reverse=reverse:$(reverse_model)) \
    $(if $(uses_right_to_left),--feature RightToLeft=right-to-left:right-to-left/system/models/main)
gpu_targets += dev.nbest dev.rescored

dev.nbest: $(parts_ready) text/dev.src settings/CANDIDATES
	for model in $(parts); do
	    decode-beam "$$model" --nbest $(CANDIDATES) $(threads) $(device) < text/dev.src
	done > $@.part

dev.rescored: dev.nbest aligner $(language_models) $(if $(uses_reverse),$(reverse_ready)) \
    $(if $(uses_right_to_left),right-to-left.finished) settings/features
	rerank --source text/dev.src --drop-own $(features) $(threads) $(device) < $< > $@.part

# Tuning starts from the networks' own choice.
reranker-weights: dev.rescored text/dev.tgt settings/TUNE_RERANKER
	($(TUNE_RERANKER) --init <(printf '%s= 0 1\n' $(foreach rank,$(ranks),$(call forward_name,$(rank)))) text/dev.tgt) < $< > $@.part

model = $(parts) $(features) --weights reranker-weights --candidates $(CANDIDATES)
model_ready = reranker-weights
include stages/system.mk
