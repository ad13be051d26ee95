# Systems that serve the main one. Each is trained by a call of another recipe, on pairs made from the main one's.
#
# The including recipe sets reverse_recipe to nmt or pbsmt. It waits for reverse_ready and then uses reverse_model, or
# waits for right-to-left.finished and then uses right-to-left/system.

## PATH: a finished system from the target to the source language, on text prepared alike, to use in place of a new one
REVERSE_SYSTEM =
## more variables for the recipe that trains the reverse system, such as 'SIZE=base MERGES=4000'
REVERSE_SETTINGS =

# Those of the user's variables that the other recipe gets too.
nmt_variables = $(call passed_on,ARCH SIZE PRESET UNITS MERGES LEARN_BPE TRAIN_FLAGS TRAIN GUIDED) HINTS=no NETWORKS=1 \
    $(if $(recording),,$(addprefix DEVICE=,$(job_device)))
resource_variables = $(if $(recording),,$(call passed_on,THREADS MAX_MEMORY))
reverse_is_neural = $(filter nmt,$(reverse_recipe))

light_targets += dev.pairs reverse.train reverse.dev right-to-left.train right-to-left.dev
torchrun_targets += right-to-left.finished $(if $(reverse_is_neural),reverse.finished)

dev.pairs: text/dev.src text/dev.tgt
	paste <(tr '\t' ' ' < text/dev.src) <(tr '\t' ' ' < text/dev.tgt) > $@.part

# The reverse system translates from the target language to the source language.

swap_sides = awk -F '\t' '{ print $$2 "\t" $$1 }'

reverse.train: pairs
	$(swap_sides) pairs > $@.part

reverse.dev: dev.pairs
	$(swap_sides) dev.pairs > $@.part

reverse_command = mtkit recipe $(reverse_recipe) --src $(TGT) --tgt $(SRC) --tokenized \
    --train reverse.train --dev reverse.dev --test reverse.dev --work reverse --seed $(SEED) \
    CLEAN=cat $(if $(reverse_is_neural),$(nmt_variables)) $(resource_variables) $(REVERSE_SETTINGS)

reverse.finished: reverse.train reverse.dev settings/reverse_command
	$(lend_launcher) $(reverse_command) >&2
	touch $@

reverse_model = $(or $(REVERSE_SYSTEM),reverse/system)/models/main
reverse_model_files = $(REVERSE_SYSTEM_files)
reverse_ready = $(if $(REVERSE_SYSTEM),,reverse.finished) settings/reverse_model

# The right-to-left system writes each translation from its last word to its first.

reverse_targets = awk -F '\t' '{ n = split($$2, words, " "); out = words[n]; while (--n > 0) out = out " " words[n]; \
    print $$1 "\t" out }'

right-to-left.train: pairs
	$(reverse_targets) pairs > $@.part

right-to-left.dev: dev.pairs
	$(reverse_targets) dev.pairs > $@.part

right-to-left_command = mtkit recipe nmt --src $(SRC) --tgt $(TGT) --tokenized \
    --train right-to-left.train --dev right-to-left.dev --test right-to-left.dev --work right-to-left --seed $(SEED) \
    CLEAN=cat $(nmt_variables) $(resource_variables)

right-to-left.finished: right-to-left.train right-to-left.dev settings/right-to-left_command
	$(lend_launcher) $(right-to-left_command) >&2
	touch $@
