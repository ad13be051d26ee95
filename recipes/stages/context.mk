# Documents for a network that reads earlier sentences. Include it before neural.mk.

## how many earlier sentences the network reads, with their translations; an empty line in the data ends a document
CONTEXT = 0

has_context = $(filter-out 0,$(CONTEXT))
ifneq ($(has_context),)
$(call require_documents)
source_flags += --context $(CONTEXT)
training_pairs = documents
endif

# A document keeps its repeated pairs, which differ in context, and ends at a pair that CLEAN dropped for good.
keep_documents = paste <(tr '\t' ' ' < $(word 2,$^)) <(tr '\t' ' ' < $(word 3,$^)) \
    | awk 'NR == FNR { kept[$$0]; next } { print ($$0 in kept ? $$0 : "\t") }' $< - > $@.part

documents: pairs text/train.src text/train.tgt
	$(keep_documents)

$(OTHER_TARGETS:%=%.documents): %.documents: %.pairs text/%/train.src text/%/train.tgt
	$(keep_documents)
