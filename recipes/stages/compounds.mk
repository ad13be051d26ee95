# Target text with its compounds split, for a phrase-based model. Include it after factors.mk, and before alignment.mk.

## split lets the model build compounds from their parts, as German or Dutch needs; or keep
COMPOUNDS = keep

$(call require_choice,COMPOUNDS,keep $(if $(FACTORS),,split))

ifeq ($(COMPOUNDS),split)
compound_list = compounds
split_pairs = split.pairs
linked_pairs = split.pairs
mono_text = split.mono

compounds: pairs $(if $(has_mono),text/mono.tgt) settings/has_mono
	cut -f 2 $< $(if $(has_mono),| cat - text/mono.tgt )| learn-compounds > $@.part

split.pairs: pairs compounds
	cut -f 2 $< | split-compounds compounds | paste <(cut -f 1 $<) - > $@.part

split.mono: text/mono.tgt compounds
	split-compounds compounds < $< > $@.part
endif
