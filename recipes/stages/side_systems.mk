# Systems that serve the main one, each made by a recipe of its own in the folder NAME, from NAME.train and NAME.dev.
#
# The including recipe sets NAME_recipe and NAME_languages, and waits for NAME.finished.

reverse_languages = --src $(TGT) --tgt $(SRC)
right-to-left_languages = --src $(SRC) --tgt $(TGT)

passed_on = $(foreach name,$1,$(if $(call replaced,$(name)),$(call quote,$(name)=$($(name)))))
nmt_settings = $(call passed_on,ARCH SIZE PRESET UNITS MERGES TRAIN_FLAGS) $(if $(recording),,$(call passed_on,DEVICE))
side_resources = $(if $(recording),,$(call passed_on,THREADS MAX_MEMORY))
side_recipe = mtkit recipe $($1_recipe) $($1_languages) --tokenized --train $1.train --dev $1.dev --test $1.dev \
    --work $1 --seed $(SEED) $($($1_recipe)_settings) $(side_resources)
reverse_command = $(call side_recipe,reverse)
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
	$($*_command)
	touch $@
