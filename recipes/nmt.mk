# Train and score a neural translation system, on a GPU if there is one.

include stages/common.mk
include stages/text.mk
include stages/context.mk
include stages/languages.mk
include stages/alignment.mk
include stages/guidance.mk
include stages/neural.mk
include stages/ensemble.mk

factored_data = allowed

ifneq ($(has_mono),)
$(warning note: --mono is not used, since a neural model trains on pairs; back-translate that text to use it)
endif

include stages/system.mk
