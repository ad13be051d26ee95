# Where stages run. With RUNNER=slurm each heavy stage is a job, or a job array if it works line by line.
# None of these variables is a setting: changing one reruns nothing.

## local, or slurm to send the heavy stages to a cluster whose nodes all see the work folder
RUNNER = local
## with RUNNER=slurm, how many jobs share tokenising, phrase extraction and translating
SHARDS = 4
## with RUNNER=slurm, the partition
PARTITION =
## with RUNNER=slurm, the partition of jobs that use GPUs (default: PARTITION)
GPU_PARTITION =
## with RUNNER=slurm, the account to charge
ACCOUNT =
## with RUNNER=slurm, each job's time limit, such as 4:00:00; neural training saves before it, and is requeued
TIME =
## with RUNNER=slurm, each job's memory, such as 16G
MEMORY =
## with RUNNER=slurm, the GPUs of the neural training job, such as 1 or a100:4; each translating job then gets one
GPUS =
## with RUNNER=slurm, more options for every sbatch
SBATCH_FLAGS =

# GNU time would read it as a format.
unexport TIME

# Every other target is a job. A recipe may add to these lists.
light_targets += settings/% data/% tokens/% text/dev.% text/test.% $(if $(truecasing),,text/%) clean.% counts \
    $(if $(saved_aligner),aligner) training-started ../system ../test.hyp ../test.bleu
training_targets += training-finished
gpu_targets += $(training_targets) ../test.hyp

without = $(if $1,$(call without,$(wordlist 2,99,$1),$(subst $(firstword $1),,$2)),$2)
is_count = $(and $(filter-out 0%,$1),$(if $(call without,0 1 2 3 4 5 6 7 8 9,$1),,yes))
gpu_count = $(lastword $(subst :, ,$(GPUS)))
$(call require_choice,RUNNER,local slurm)
$(if $(call is_count,$(SHARDS)),,$(error setting: SHARDS cannot be '$(SHARDS)'; give a whole number from 1 up))
$(if $(call is_count,$(or $(gpu_count),1)),,$(error setting: GPUS cannot be '$(GPUS)'; give a number, or TYPE:NUMBER))

on_slurm = $(filter slurm,$(RUNNER))
ifeq ($(on_slurm),)
idle_variables = $(foreach name,SHARDS PARTITION GPU_PARTITION ACCOUNT TIME MEMORY GPUS SBATCH_FLAGS,\
    $(if $(call replaced,$(name)),$(name)))
$(if $(strip $(idle_variables)),$(warning note: $(firstword $(idle_variables)) has no effect without RUNNER=slurm))
endif

is_training = $(filter $(training_targets),$@)
has_gpu = $(and $(GPUS),$(filter $(gpu_targets),$@))
gpus = $(if $(has_gpu),$(if $(is_training),$(GPUS),$(patsubst %$(gpu_count),%1,$(GPUS))))
sbatch_option = $(if $2,--$1=$2)
sbatch_options = --cpus-per-task=$(or $(THREADS),1) \
    $(call sbatch_option,partition,$(or $(if $(has_gpu),$(GPU_PARTITION)),$(PARTITION))) \
    $(call sbatch_option,account,$(ACCOUNT)) $(call sbatch_option,time,$(TIME)) $(call sbatch_option,mem,$(MEMORY)) \
    $(call sbatch_option,gres,$(addprefix gpu:,$(gpus))) $(if $(is_training),--signal=B:USR1@90)
job_options = $(strip $(sbatch_options)) $(SBATCH_FLAGS)

# Make's SHELL submits the rule with these options, if there are any.
export MTKIT_STAGE_JOB = $(if $(on_slurm),$(if $(filter $(light_targets),$@),,$(job_options)))

# $(call sharded,COMMAND[,JOIN]), in a light target's rule. The prerequisites are named so that shards
# kept from an interrupted run are dropped if one of them has changed.
in_job_array = run-sharded -n $(SHARDS) --join $(or $2,lines) --slurm --sbatch=$(call quote,$(job_options)) \
    --work jobs -- bash -e -o pipefail -c $(call quote,$1) $^
sharded = $(if $(and $(on_slurm),$(filter-out tokens/dev.% tokens/test.%,$@)),$(in_job_array),($1))

# Goes before train-nmt, to start a process for each GPU.
launcher = $(if $(and $(on_slurm),$(filter-out 1,$(gpu_count)),$(if $(call replaced,TRAIN),,yes)),\
    torchrun --standalone --nproc-per-node $(gpu_count) --no-python)
