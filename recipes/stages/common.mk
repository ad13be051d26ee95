# What every recipe starts with: how commands run, how settings become prerequisites, and the checked data.
#
# Make runs in DIR/stages. `mtkit recipe` sets RECIPE, SRC, TGT, SEED, TOKENIZED, DATA (the data options, quoted), and
# has_train, has_dev, has_test, has_mono and needs_segmenting; where a recipe allows them also FACTORS, and
# OTHER_TARGETS, each with its DATA_fr. A variable under a `##` line is one that users may set.

ifneq ($(filter 3.% 4.0 4.1,$(MAKE_VERSION)),)
$(error recipes need GNU make 4.2 or later, not $(MAKE_VERSION); install a newer one)
endif

# A rule's lines are one bash script, with -e and pipefail. It writes $@.part, which becomes $@ if the script succeeds.
SHELL = .bin/run-stage
.SHELLFLAGS = $@
.ONESHELL:
.SECONDEXPANSION:
.DEFAULT_GOAL = all
.PHONY: all FORCE
.PRECIOUS: settings/%

## CPUs for each stage (default: all that the process may use)
THREADS =
## working memory past which a stage spills to $TMPDIR, such as 8G
MAX_MEMORY =
# Resources do not change results, so they are left out when a setting is recorded.
resource = $(if $(recording),,$(if $2,$1 $2))
recording =
threads = $(call resource,--threads,$(THREADS))
memory = $(call resource,--max-memory,$(MAX_MEMORY))

quote = '$(subst ','\'',$1)'
equal = $(and $(findstring <$1>,<$2>),$(findstring <$2>,<$1>))
replaced = $(filter command,$(foreach name,$1,$(origin $(name))))
# $(call passed_on,NAMES): NAME=value for each that the user set, as arguments of another recipe.
passed_on = $(foreach name,$1,$(if $(call replaced,$(name)),$(call quote,$(name)=$($(name)))))
# $(call require_choice,NAME,VALUES)
require_choice = $(if $(filter-out 1,$(words $($1)))$(filter-out $2,$($1)),\
    $(error setting: $1 cannot be '$($1)'; choose among: $2))
require_documents = \
    $(if $(call is_count,$(CONTEXT)),,$(error setting: CONTEXT cannot be '$(CONTEXT)'; give a whole number from 0 up))\
    $(if $(and $(has_dev),$(has_test)),,\
        $(error setting: CONTEXT needs --dev and --test, since sentences held out at random are not documents))

# Checks on what a command wrote, which matter when it is the user's own. Logs leave out bookkeeping lines.
require = $1 || { echo "$(RECIPE): $2" >&2; exit 1; } \# bookkeeping
require_same_lines = read=$$(grep -ac '' $1 || :) written=$$(grep -ac '' $@.part || :); $(call require,\
    [ $$read = $$written ],$1 has $$read lines but $(@:../%=%) would have $$written; this stage must keep every line)

# A rule that lists settings/NAME as a prerequisite reruns when the variable NAME, or a file named in it, changes.
settings = $(addprefix settings/,$1)
# The same for one that is usually empty, and is recorded only once it has had a value.
optional_setting = $(if $(or $(strip $($1)),$(wildcard settings/$1)),settings/$1)
current = $(foreach recording,yes,$($1))$(if $($1_files), (files $($1_files)))
if_changed = $(if $(and $(wildcard $2),$(call equal,$(file <$2),$(call current,$1))),,FORCE)
record = printf %s $(call quote,$(call current,$1)) > $@.part \# bookkeeping
settings/%: $$(call if_changed,$$*,$$@)
	$(call record,$*)

# Data. prepare-data leaves an unchanged file alone, so a new test set does not retrain the model.
data_files = $(foreach set,train dev test,data/$(set).src data/$(set).tgt) data/mono.tgt \
    $(foreach language,$(OTHER_TARGETS),$(foreach set,train dev test,$(addprefix data/$(language)/$(set),.src .tgt)))
data_check = prepare-data --src $(SRC) --tgt $(TGT) $(DATA)$(if $(data_flags), $(data_flags)) --output data$(foreach language,$(OTHER_TARGETS),\
    ; prepare-data --src $(SRC) --tgt $(language) $(DATA_$(language)) --output data/$(language))
data_check_files = $(DATA_files)
# The folder of the test set's reference, which must not have factors.
references = $(if $(FACTORS),text,data)
missing_data = $(filter-out $(wildcard $(data_files)),$(data_files))
data_is_stale := $(if $(missing_data),FORCE,$(call if_changed,data_check,data/checked))

$(data_files): $(data_is_stale) | data/checked ;
data/checked: $(data_is_stale)
	rm -f $@
	$(data_check)
	$(call record,data_check)

include stages/slurm.mk
