/* The kernel that is being tuned, built to one configuration. */
#pragma once

#include "gpu/spirv/core/module.h"
#include "gpu/tune/settings.h"

struct variant {
    struct job job;  /* a copy of the subject's that owns only its constants */
    word_list words; /* the job's SPIR-V */
};

/* `config` has been checked, and may be NULL. Free the variant even on failure. */
bool variant_build(struct task *task, const struct subject_kernel *subject, const cJSON *config,
                   struct variant *variant);
void variant_free(struct variant *variant);
