# Word links for the clean pairs.

## tab-separated pairs to links, a line for each pair; the pair may stand before its links
ALIGN = align --seed $(SEED) $(threads) $(memory) --save aligner.saved

links: pairs settings/ALIGN
	rm -f aligner.saved
	($(ALIGN)) < $< | cut -f 3 > $@.part
	$(call require_same_lines,$<)

saved_aligner = $(if $(findstring --save aligner.saved,$(ALIGN)),aligner.saved)
