# What statistical models of any kind share: language models, and tuning untuned-model into tuned-model.

## the order of the language models
LM_ORDER = 5
## tokens to an ARPA language model
TRAIN_LM = train-lm -o $(LM_ORDER) $(threads) $(memory)
## writes weights; the model, the dev source and the dev reference are added as arguments
TUNE = tune-model -tok none --beam 100 --seed $(SEED) $(threads)

# Monolingual text gets a model of its own, so that tuning decides how far to trust it.
language_models = lm.arpa $(if $(has_mono),mono.arpa)

lm.arpa: clean.tgt settings/TRAIN_LM
	($(TRAIN_LM)) < $< > $@.part

mono.arpa: text/mono.tgt settings/TRAIN_LM
	($(TRAIN_LM)) < $< > $@.part

weights: untuned-model text/dev.src text/dev.tgt settings/TUNE
	($(TUNE) untuned-model text/dev.src text/dev.tgt $(tuning_flags)) > $@.part

tuned-model: untuned-model weights
	compile-model untuned-model --weights weights --output $@
