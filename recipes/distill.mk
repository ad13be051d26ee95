# Train a small, fast network on the translations of the system or pretrained model given with --teacher.
#
# It ends with a table of teacher against student: quality, size and speed.

# `mtkit recipe` then sets FROM to the teacher, and MONO_SOURCE to the files of --mono-source.
starting_system = teacher
pair_data = taught
include stages/common.mk
include stages/text.mk
include stages/alignment.mk

## how many translations the teacher offers for a source that has a reference
CANDIDATES = 4
## raw text to raw text; the teacher, its languages and --nbest are added as arguments
TEACH = translate $(threads) $(device)
## an n-best list to tab-separated pairs; the source, and any --reference, are added as arguments
PICK = pick-translations
## flags of train-nmt that shape the student
STUDENT = --encoder-layers 6 --decoder-layers 2
## how many translations of each source piece the student chooses among, besides common pieces; empty for all pieces
SHORTLIST = 25

include stages/guidance.mk
# A guided student's attention gives its links, and an aligner could be as large as the student.
without_aligner = $(guiding_links)
include stages/neural.mk

$(if $(call is_count,$(CANDIDATES)),,$(error setting: CANDIDATES cannot be '$(CANDIDATES)'; give a whole number from 1 up))
$(if $(call is_count,$(or $(SHORTLIST),1)),,$(error setting: SHORTLIST cannot be '$(SHORTLIST)'; give a whole number from 1 up))
$(if $(has_mono),$(error setting: the teacher translates source-language text; give that with --mono-source, not --mono))
more_flags += $(STUDENT)
search_flags = --beam 1 $(SHORTLIST:%=--shortlist %)
light_targets += %.nbest mono.src taught.pairs taught/% student-model
gpu_targets += %.nbest teacher.hyp student.hyp

languages = --src $(SRC) --tgt $(TGT)
teach = $(TEACH) $(FROM) $(languages) --format text
teach_files = $(FROM_files)$(TEACH_files)

train.nbest: data/train.src $(call settings,teach CANDIDATES)
	$(call sharded,$(teach) --nbest $(CANDIDATES),nbest) < $< > $@.part

# As with --mono, the sentences of the dev and test sets stay out of training. Each line is paired with itself for that.
mono.src: data/dev.src data/test.src settings/MONO_SOURCE
	for file in $(MONO_SOURCE); do
	    clean-corpus "$$file" "$$file" --max-length 250 --exclude data/dev.src --exclude data/test.src | cut -f 1
	done > $@.part

mono.nbest: mono.src settings/teach
	$(call sharded,$(teach) --nbest 1,nbest) < $< > $@.part

taught.pairs: train.nbest data/train.tgt $(if $(MONO_SOURCE),mono.nbest) $(call settings,PICK MONO_SOURCE)
	($(PICK) data/train.src --reference data/train.tgt) < $< > $@.part
	$(if $(MONO_SOURCE),($(PICK) mono.src) < mono.nbest >> $@.part)
	$(call require,[ -s $@.part ],the teacher gave no sound translation; check its languages)

taught/train.src: taught.pairs
	cut -f 1 $< > $@.part

taught/train.tgt: taught.pairs
	cut -f 2 $< > $@.part

$(addprefix taught/,dev.src dev.tgt test.src test.tgt mono.tgt): taught/%: data/%
	cp $< $@.part

lexicon: $(word_pairs)
	align $< --method diagonal $(threads) $(memory) --lexicon $@.part > /dev/null

student-model: training-finished $(if $(SHORTLIST),lexicon) settings/SHORTLIST
	export-model neural-model --to int8 --output $@
	$(if $(SHORTLIST),export-model $@ --to shortlist --lexicon lexicon --translations $(SHORTLIST))

model = student-model
include stages/system.mk

# Each is timed whole, after a first line has converted or compiled whatever it needs.
teacher = $(TRANSLATE) $(FROM) $(languages)
teacher_files = $(FROM_files)$(TRANSLATE_files)
student = $(TRANSLATE) ../system $(own_text_steps)
student.hyp: ../system
teacher.hyp student.hyp: %.hyp: data/test.src settings/%
	head -n 1 $< | ($($*)) > /dev/null
	TIMEFORMAT='%3U %3S'; { time { ($($*)) < $< > $@.part 2>&3; }; } 3>&2 2> $*.seconds
	$(call require_same_lines,$<)

all: teacher.hyp student.hyp
