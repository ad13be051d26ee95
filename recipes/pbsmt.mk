# Train, tune and score a phrase-based translation system.

include stages/common.mk
include stages/text.mk
include stages/factors.mk
include stages/compounds.mk
include stages/alignment.mk
include stages/statistical.mk
include stages/phrases.mk

model = tuned-model
include stages/system.mk
