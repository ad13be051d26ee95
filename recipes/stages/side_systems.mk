# Systems that serve the main one, each made by a recipe of its own in the folder NAME, from NAME.train and NAME.dev.
#
# The including recipe sets NAME_recipe, waits for NAME_ready, and then uses NAME_model.

## PATH: a finished system from the target to the source language, on text prepared alike, to use in place of a new one
REVERSE_SYSTEM =
## more variables for the recipe that trains the reverse system, such as 'SIZE=base MERGES=4000'
REVERSE_SETTINGS =

# $(shell) alone would go through the program that runs stages.
plain_shell = $(foreach SHELL,/bin/sh,$(foreach .SHELLFLAGS,-c,$(shell $1)))
# $(call require_system,NAME,SOURCE,TARGET,FILE): the variable is empty, or names such a system whose model has FILE.
is_system = $(call plain_shell,grep -qx 'source_language = "$2"' $1/system.toml 2> /dev/null \
    && grep -qx 'target_language = "$3"' $1/system.toml && test -e $1/models/main/$4 && echo yes)
require_system = $(if $($1),$(if $(call is_system,$($1),$2,$3,$4),,\
    $(error setting: $1 is not a $(if $4,$(if $(filter moses.ini,$4),statistical,neural) )system from $2 to $3; \
    give the folder DIR/system that a recipe left)))
$(call require_system,REVERSE_SYSTEM,$(TGT),$(SRC),$(reverse_marker))

reverse_model = $(or $(REVERSE_SYSTEM),reverse/system)/models/main
reverse_model_files = $(REVERSE_SYSTEM_files)
reverse_ready = $(if $(REVERSE_SYSTEM),,reverse.finished) settings/reverse_model
right-to-left_model = right-to-left/system/models/main
right-to-left_ready = right-to-left.finished
reverse_languages = --src $(TGT) --tgt $(SRC)
right-to-left_languages = --src $(SRC) --tgt $(TGT)

passed_on = $(foreach name,$1,$(if $(call replaced,$(name)),$(call quote,$(name)=$($(name)))))
nmt_settings = $(call passed_on,ARCH SIZE PRESET UNITS MERGES LEARN_BPE TRAIN_FLAGS TRAIN) \
    $(if $(recording),,$(call passed_on,DEVICE))
side_resources = $(if $(recording),,$(call passed_on,THREADS MAX_MEMORY))
side_recipe = mtkit recipe $($1_recipe) $($1_languages) --tokenized --train $1.train --dev $1.dev --test $1.dev \
    --work $1 --seed $(SEED) CLEAN=cat $($($1_recipe)_settings) $(side_resources)
reverse_command = $(call side_recipe,reverse) $(REVERSE_SETTINGS)
right-to-left_command = $(call side_recipe,right-to-left)
training_targets += $(foreach name,reverse right-to-left,$(if $(filter nmt,$($(name)_recipe)),$(name).finished))
light_targets += dev.pairs reverse.train reverse.dev right-to-left.train right-to-left.dev

swap_sides = awk -F '\t' '{ print $$2 "\t" $$1 }'
reverse_targets = awk -F '\t' '{ n = split($$2, words, " "); out = words[n]; while (--n > 0) out = out " " words[n]; \
    print $$1 "\t" out }'

dev.pairs: text/dev.src text/dev.tgt
	paste <(tr '\t' ' ' < text/dev.src) <(tr '\t' ' ' < text/dev.tgt) > $@.part

reverse.train: pairs
	$(swap_sides) $< > $@.part

reverse.dev: dev.pairs
	$(swap_sides) $< > $@.part

right-to-left.train: pairs
	$(reverse_targets) $< > $@.part

right-to-left.dev: dev.pairs
	$(reverse_targets) $< > $@.part

reverse.finished right-to-left.finished: %.finished: %.train %.dev settings/%_command
	$($*_command) >&2
	touch $@
