# More networks beside neural-model, as neural-model-2 and so on, which translate together. Include it after neural.mk.

## how many networks to train, each from its own seed and as costly as the first, for an ensemble (default: 1, or 2 with PRESET=best)
NETWORKS = $(if $(and $(filter best,$(PRESET)),$(if $(seed_is_fixed),,yes)),2,1)

seed_is_fixed = $(call replaced,TRAIN)$(filter --seed --seed=%,$(TRAIN_FLAGS))
network_numbers = 1 2 3 4 5 6 7 8
$(call require_choice,NETWORKS,$(network_numbers))
$(if $(and $(seed_is_fixed),$(filter-out 1,$(NETWORKS))),\
    $(error setting: NETWORKS gives each network its own seed, so it cannot go with your own TRAIN or with --seed in TRAIN_FLAGS))

members := $(addprefix -,$(wordlist 2,$(NETWORKS),$(network_numbers)))
light_targets += $(members:%=training-started%)
torchrun_targets += $(members:%=training-finished%)

$(members:%=training-started%): training-started%: $(training_inputs)
	$(call start_training,neural-model$*)

$(members:%=training-finished%): private network_seed = $$(($1+$(@:training-finished-%=%)-1))
$(members:%=training-finished%): training-finished%: training-started%
	$(call finish_training,neural-model$*)

networks = neural-model$(if $(members), $(members:%=neural-model%))
networks_ready = training-finished $(members:%=training-finished%)
model = $(networks)
model_ready = $(networks_ready)
