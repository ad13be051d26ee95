# Word links for a Transformer to learn from. Include it after alignment.mk and before neural.mk.

## yes starts a Transformer from word links and guides its attention by them, which makes it learn much faster; or no
GUIDED = yes
## yes also teaches it to use and inflect a glossary's terms, unless it has context, factors or several targets; or no
HINTS = yes

$(call require_choice,GUIDED,yes no)
$(call require_choice,HINTS,yes no)
# These are the cases in which train-nmt cannot take links, is given others, or may not be the trainer.
unguidable = $(filter-out transformer,$(ARCH))$(filter --arch% --init% --links%,$(STUDENT) $(TRAIN_FLAGS))$(call replaced,TRAIN)
guiding_links = $(if $(unguidable)$(filter no,$(GUIDED)),,$(if $(other_pairs)$(FACTORS),training.links,links))
unhintable = $(filter no,$(HINTS))$(filter --context% --factors --tgt% --hints%,$(source_flags) $(TRAIN_FLAGS))
hint_flags = $(if $(guiding_links),$(if $(unhintable),,--hints $(TGT)))

training.links: $$(training_pairs)
	$(if $(FACTORS),select-factors 0,cat) < $< | align $(threads) $(memory) > $@.part
