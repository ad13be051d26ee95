# Subword codes, and the network that is trained with them into neural-model.

## the architecture: transformer, attention, conv, rnn or a plug-in's
ARCH = transformer
## the size of the network: tiny, small, base or big; auto chooses by the corpus and the GPU, and is tiny on a CPU
SIZE = auto
## how to train: default fits the run to the corpus; best trains for 20 epochs, with subword and word dropout
PRESET = default
## what the network reads and writes: bpe, sentencepiece, char or word
UNITS = bpe
## how many BPE merges or SentencePiece pieces to learn, at most, from both languages together; auto fits the corpus
MERGES = auto
## tokens of both languages to subword codes
LEARN_BPE = learn-bpe --type $(UNITS) -s $(MERGES)
## more flags for train-nmt, such as --max-updates 20000
TRAIN_FLAGS =
## trains a model directory; the pairs, --dev SRC TGT, --codes FILE and --output DIR are added as arguments
TRAIN = train-nmt $(call unless_overridden,--arch $(ARCH) --preset $(SIZE) --seed $(call network_seed,$(SEED)) $(more_flags)) $(TRAIN_FLAGS)
## where the network runs: cpu, cuda or cuda:N (default: CUDA when present, and cuda in a job with GPUS)
DEVICE =

$(call require_choice,PRESET,default best)
$(call require_choice,UNITS,bpe sentencepiece char word)
$(if $(and $(on_slurm),$(filter-out 1,$(NODES)),$(call replaced,TRAIN)),\
    $(warning note: NODES has no effect on a TRAIN of your own; give train-nmt's flags in TRAIN_FLAGS))
network_seed = $1
best_flags = --max-epochs 20 --batch-tokens 4096 --dropout 0.1 --subword-dropout 0.1 --word-dropout 0.1
char_flags = --max-length 600
more_flags = $(threads) $(device) $($(PRESET)_flags) $($(UNITS)_flags)
# A tool refuses a flag that is given twice, so of these pairs of a flag and its value, TRAIN_FLAGS' own are left out.
not_overridden = $(if $1,$(if $(filter $(firstword $1) $(firstword $1)=%,$(TRAIN_FLAGS)),,$(wordlist 1,2,$1)) \
    $(call not_overridden,$(wordlist 3,99,$1)))
unless_overridden = $(strip $(call not_overridden,$(strip $1)))
codes = $(if $(filter word,$(UNITS)),,codes)

device = $(call resource,--device,$(job_device))
TRAIN_files = $(TRAIN_FLAGS_files)

# The including recipe may name other pairs or their `guiding_links`, and add flags that say what the sources hold.
training_pairs ?= pairs
dev_sides ?= text/dev.src text/dev.tgt
source_flags += $(if $(FACTORS),--factors)
other_pairs = $(filter-out pairs,$(training_pairs))

codes: $(training_pairs) settings/LEARN_BPE $(call optional_setting,other_pairs)
	tr '\t' '\n' < $< $(if $(FACTORS),| select-factors 0 )| ($(LEARN_BPE)) > $@.part

# train-nmt decides whether it can resume, and else renames the folder. For another trainer's model that is done here.
export MTKIT_SET_ASIDE = yes
training_inputs = $(training_pairs) $(codes) $(dev_sides) $(guiding_links) settings/TRAIN \
    $(call optional_setting,guiding_links) $(call optional_setting,hint_flags) \
    $(call optional_setting,other_pairs) $(call optional_setting,source_flags)

define start_training
number=1; while [ -e $1.$$number ]; do number=$$((number + 1)); done # bookkeeping
if [ -e $1 ] && [ ! -e $1/checkpoint/state.safetensors ]; then # bookkeeping
    mv $1 $1.$$number # bookkeeping
    echo "$(RECIPE): the earlier model is kept as $$PWD/$1.$$number" >&2 # bookkeeping
fi # bookkeeping
touch $@
endef

define finish_training
$(launcher) $(TRAIN) $(training_pairs) --dev $(dev_sides) $(codes:%=--codes %) $(strip $(source_flags) $(guiding_links:%=--links %) $(hint_flags)) --output $1
touch $@
endef

training-started: $(training_inputs)
	$(call start_training,neural-model)

training-finished: training-started
	$(call finish_training,neural-model)
