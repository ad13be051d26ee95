# Subword codes, and the network that is trained with them into neural-model.

## the architecture: transformer, attention, conv, rnn or a plug-in's
ARCH = transformer
## the size of the network: tiny, base or big
SIZE = tiny
## how many BPE merges to learn, at most, from both languages together
MERGES = 10000
## tokens of both languages to subword codes
LEARN_BPE = learn-bpe -s $(MERGES)
## more flags for train-nmt, such as --max-updates 20000
TRAIN_FLAGS =
## trains a model directory; the pairs, --dev SRC TGT, --codes FILE and --output DIR are added as arguments
TRAIN = train-nmt --arch $(ARCH) --preset $(SIZE) --seed $(SEED) $(threads) $(device) $(TRAIN_FLAGS)
## where the network runs: cpu, cuda or cuda:N (default: CUDA when present)
DEVICE =

device = $(call resource,--device,$(DEVICE))
TRAIN_files = $(TRAIN_FLAGS_files)

codes: clean.src clean.tgt settings/LEARN_BPE
	cat clean.src clean.tgt | ($(LEARN_BPE)) > $@.part

# Training resumes from what it finds in neural-model, so other data or settings must first move that aside.
training-started: pairs codes text/dev.src text/dev.tgt settings/TRAIN
	if [ -e neural-model ]; then rm -rf neural-model.previous; mv neural-model neural-model.previous; fi
	touch $@

training-finished: training-started
	$(launcher) $(TRAIN) pairs --dev text/dev.src text/dev.tgt --codes codes --output neural-model
	touch $@
