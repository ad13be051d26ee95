# From data/ to what models train on: text/dev.src and its kin, and the cleaned training pairs, clean.src and clean.tgt.

## raw pairs to pairs as translate shows them to a model, with stand-ins for kept spans; empty to train on the raw pairs
PREPARE_TEXT = prepare-text --src $(SRC) --tgt $(TGT) $(threads)$(tokenizer_flag)
## moses, icu or a plug-in's (default: icu with Thai, Lao, Khmer or Burmese, and else moses)
TOKENIZER =
## raw text to tokens, for both languages
TOKENIZE = tokenize -l $(language)$(tokenizer_flag)
## the same for the source language alone
TOKENIZE_SRC = $(TOKENIZE)
## the same for the target language alone
TOKENIZE_TGT = $(TOKENIZE)
## truecase gives the first word of a sentence its usual case; keep leaves it
CASING = truecase
## tokens to a casing model
LEARN_TRUECASE = learn-truecase
## tokens to tokens; the casing model is added as an argument
TRUECASE = truecase
## the model's output to tokens that start with a capital
UNDO_TRUECASE = truecase --undo
## tokens to raw text
DETOKENIZE = detokenize -l $(TGT)$(tokenizer_flag)
## tab-separated pairs to the pairs worth training on
CLEAN = clean-corpus

$(call require_choice,CASING,truecase keep)
# The user's own text steps and rules go with Moses' tokens, which have none for a space.
own_tokens = $(call replaced,TOKENIZE TOKENIZE_SRC TOKENIZE_TGT DETOKENIZE)$(GRAMMAR)
tokenizer = $(or $(TOKENIZER),$(if $(own_tokens),,$(if $(needs_segmenting),icu)))
tokenizer_flag = $(if $(tokenizer), --tokenizer $(tokenizer))
tokenize_src = $(foreach language,$(SRC),$(TOKENIZE_SRC))
tokenize_tgt = $(foreach language,$(TGT),$(TOKENIZE_TGT))
tokenize_src_files = $(or $(TOKENIZE_SRC_files),$(TOKENIZE_files))
tokenize_tgt_files = $(or $(TOKENIZE_TGT_files),$(TOKENIZE_files))
source_sets = train.src dev.src test.src
target_sets = train.tgt dev.tgt test.tgt mono.tgt
truecasing = $(if $(TOKENIZED),,$(filter truecase,$(CASING)))

preparing = $(if $(TOKENIZED),,$(if $(PREPARE_TEXT),yes))
# The including recipe may name another folder with the files of data/.
pair_data ?= data
raw_pairs = $(pair_data)/train.src $(pair_data)/train.tgt
raw_text = $(if $(preparing),prepared,$(pair_data))
light_targets += prepared/%.src prepared/%.tgt

prepared/train.pairs: $(raw_pairs) settings/PREPARE_TEXT
	($(PREPARE_TEXT) $(raw_pairs) --plant --save prepared/preparation.toml) > $@.part

prepared/dev.pairs prepared/test.pairs: prepared/%.pairs: $(pair_data)/%.src $(pair_data)/%.tgt $(raw_pairs) settings/PREPARE_TEXT
	($(PREPARE_TEXT) $(pair_data)/$*.src $(pair_data)/$*.tgt --like $(raw_pairs)) > $@.part

prepared/mono.tgt: $(pair_data)/mono.tgt $(raw_pairs) settings/PREPARE_TEXT
	($(PREPARE_TEXT) $(pair_data)/mono.tgt --mono --like $(raw_pairs)) > $@.part

prepared/train.src prepared/dev.src prepared/test.src: %.src: %.pairs
	cut -f 1 $< > $@.part

prepared/train.tgt prepared/dev.tgt prepared/test.tgt: %.tgt: %.pairs
	cut -f 2 $< > $@.part

$(source_sets:%=tokens/%): tokens/%: $(raw_text)/% settings/raw_text settings/tokenize_src
	$(call sharded,$(tokenize_src)) < $< > $@.part
	$(call require_same_lines,$<)

$(target_sets:%=tokens/%): tokens/%: $(raw_text)/% settings/raw_text settings/tokenize_tgt
	$(call sharded,$(tokenize_tgt)) < $< > $@.part
	$(call require_same_lines,$<)

truecase.src truecase.tgt: truecase.%: tokens/train.% settings/LEARN_TRUECASE
	($(LEARN_TRUECASE)) < $< > $@.part

text_files = $(addprefix text/,$(source_sets) $(target_sets))
# With --factors, which implies --tokenized, target text keeps its factors only for training.
plain_text = $(if $(and $(FACTORS),$(filter-out train.tgt %.src,$(@F))),select-factors 0 < $< >,cp $<) $@.part
plain_text_settings = $(call settings,TOKENIZED CASING) $(call optional_setting,FACTORS)
ifeq ($(truecasing),)
$(text_files): text/%: $(if $(TOKENIZED),$(pair_data),tokens)/% $(plain_text_settings)
	$(plain_text)
else
$(text_files): text/%: tokens/% truecase$$(suffix $$*) $(call settings,TOKENIZED CASING TRUECASE)
	($(TRUECASE) $(word 2,$^)) < $< > $@.part
	$(call require_same_lines,$<)
endif

define clean_pairs
paste <(tr '\t' ' ' < $<) <(tr '\t' ' ' < $(word 2,$^)) | ($(CLEAN)) > $@.part
$(call require,[ -s $@.part ],CLEAN kept no training pair; check the data or relax it)
endef

pairs: text/train.src text/train.tgt settings/CLEAN
	$(clean_pairs)

word_pairs = $(if $(FACTORS),words.pairs,pairs)
words.pairs: pairs
	select-factors 0 < $< > $@.part

clean.src: $(word_pairs)
	cut -f 1 $< > $@.part

# A later stage may name pairs whose target words are split.
clean.tgt: $$(or $$(split_pairs),$(word_pairs)) $$(call optional_setting,split_pairs)
	cut -f 2 $< > $@.part
