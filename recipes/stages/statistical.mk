# What statistical models of any kind share: language models, and tuning untuned-model into tuned-model.

## the order of the language models
LM_ORDER = 5
## tokens to an ARPA language model
TRAIN_LM = train-lm -o $(LM_ORDER) $(threads) $(memory)
## the beam of the searches that tuning runs (default: 100, or 300 with a joint model)
TUNE_BEAM = $(if $(joint_model),300,100)
## writes weights; the model, the dev source and the dev reference are added as arguments
TUNE = tune-model -tok none --beam $(TUNE_BEAM) --seed $(SEED) $(threads)
## with more training pairs than this, tables and the models of classes and operations are pruned; empty to keep all
PRUNE_ABOVE = 100000
## fails if the run cannot fit; the training text and its settings are added as arguments, and true skips the check
ESTIMATE = estimate-needs $(memory)

$(if $(call is_count,$(patsubst 0,1,$(or $(PRUNE_ABOVE),0))),,\
    $(error setting: PRUNE_ABOVE cannot be '$(PRUNE_ABOVE)'; give a number of pairs, or nothing))
pruning = $(if $(PRUNE_ABOVE),--prune-above $(PRUNE_ABOVE))

# Our own tools hand each other packed and compressed files, which the models then share. Any other command gets text.
shipped_TRAIN_LM := $(value TRAIN_LM)
is_shipped = $(if $(call replaced,$1),,$(call equal,$(value $1),$(shipped_$1)))
hands_over = $(and $(call is_shipped,$1),$(call is_shipped,COMPILE))
packed = $(if $(call hands_over,EXTRACT),.packed.gz)
sharing = $(if $(call is_shipped,COMPILE), --share-files)
# In a rule that makes a table under either name: the flags that end the command, and what follows it.
table_flags = $(if $(filter %.packed.gz,$@), --packed --output $@)
table_redirection = $(if $(table_flags),,> $@.part)

# Monolingual text gets a model of its own, so that tuning decides how far to trust it.
language_models = $(addsuffix $(if $(call hands_over,TRAIN_LM),.gz),lm.arpa $(if $(has_mono),mono.arpa))
# What a command of the user's own will make cannot be told.
table_kind ?= phrases
estimated_parts = --table $(if $(call is_shipped,EXTRACT),$(table_kind) $(pruning),none) \
    --lm-order $(if $(call is_shipped,TRAIN_LM),$(LM_ORDER),0)$(if $(further_models), --further-models $(further_models))
light_targets += estimate
prepared/train.pairs tokens/train.src tokens/train.tgt pairs: | estimate
estimate: data/train.src data/train.tgt data/mono.tgt $(call settings,ESTIMATE estimated_parts)
	($(ESTIMATE) data/train.src data/train.tgt --mono data/mono.tgt $(estimated_parts) $(if $(on_slurm),--elsewhere)) > $@.part
	cat $@.part >&2 # bookkeeping

train_lm = $(if $(filter %.gz,$@),$(TRAIN_LM) --output $@ < $<,($(TRAIN_LM)) < $< > $@.part)

lm.arpa lm.arpa.gz: clean.tgt settings/TRAIN_LM
	$(train_lm)

mono_text ?= text/mono.tgt
mono.arpa mono.arpa.gz: $(mono_text) settings/TRAIN_LM $(call optional_setting,split_pairs)
	$(train_lm)

weights: untuned-model text/dev.src text/dev.tgt settings/TUNE
	($(TUNE) untuned-model text/dev.src text/dev.tgt $(tuning_flags)) > $@.part

tuned-model: untuned-model weights
	compile-model untuned-model --weights weights$(sharing) --output $@
