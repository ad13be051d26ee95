# Word links for the clean pairs.

## tab-separated pairs to links, a line for each pair; the pair may stand before its links
ALIGN = align --seed $(SEED) $(threads) $(memory) --save aligner.saved
## learn the aligner from this many pairs, then link all of them with it, in shards on Slurm (default: all)
ALIGN_SAMPLE =

saved_aligner = $(if $(findstring --save aligner.saved,$(ALIGN)),aligner.saved)

ifeq ($(ALIGN_SAMPLE),)
links: pairs $(call settings,ALIGN ALIGN_SAMPLE)
	rm -f aligner.saved
	($(ALIGN)) < $< | cut -f 3 > $@.part
	$(call require_same_lines,$<)
else
$(if $(call is_count,$(ALIGN_SAMPLE)),,$(error setting: ALIGN_SAMPLE cannot be '$(ALIGN_SAMPLE)'; give a number of pairs))
$(if $(saved_aligner),,$(error setting: ALIGN_SAMPLE needs an ALIGN that has --save aligner.saved))
light_targets += links

# Evenly spaced pairs, since a corpus is often several, one after another.
aligner.saved: pairs $(call settings,ALIGN ALIGN_SAMPLE)
	awk -v wanted=$(ALIGN_SAMPLE) -v all="$$(wc -l < $<)" 'NR * wanted % all < wanted' $< | ($(ALIGN)) > /dev/null

links: pairs aligner.saved
	$(call sharded,align --load aligner.saved $(threads)) < $< > $@.part
endif
