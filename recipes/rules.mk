# Build a rule-based translation system from GRAMMAR=FILE, with no training data.
#
# Text given as --mono makes a language model, which chooses where the grammar allows several translations.
# With --test the system is scored as well.

include stages/common.mk
include stages/own_rules.mk

training_data = optional
untrained = yes
## tokens to an ARPA language model
TRAIN_LM = train-lm -o 3 $(threads) $(memory)

$(if $(GRAMMAR),,$(error setting: there is no grammar; give GRAMMAR=FILE))
$(if $(has_train)$(has_dev),$(error setting: nothing here is trained or tuned; leave out --train and --dev, \
    or give GRAMMAR to hiero.sh))
truecasing = $(if $(TOKENIZED),,yes)

# The grammar's spelling is each word's usual case. The 0 keeps a word from counting as the start of a sentence.
truecase.src: own-rules
	sed 's/ ||| .*//; s/\[[^ ]*\]//g; s/^/0 /' $< | learn-truecase > $@.part

text/mono.tgt: data/mono.tgt settings/TOKENIZED
ifeq ($(TOKENIZED),)
	tokenize -l $(TGT) < $< > tokens.tgt
	learn-truecase < tokens.tgt > truecase.tgt
	truecase truecase.tgt < tokens.tgt > $@.part
else
	cp $< $@.part
endif

mono.arpa: text/mono.tgt settings/TRAIN_LM
	($(TRAIN_LM)) < $< > $@.part

language_models = $(if $(has_mono),mono.arpa)
rule-model: own-rules $(language_models) settings/language_models
	compile-model --own-rules own-rules $(language_models:%=--lm %) $(threads) $(memory) --output $@

model = rule-model
include stages/system.mk
