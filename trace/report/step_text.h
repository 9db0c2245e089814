/* Steps, their values and their operations in words, for the command line and the explorer alike. */
#pragma once

#include "trace/base/json.h"
#include "trace/steps/assignments.h"

/* "thread 37", with its x and y in a grid that has them. */
struct brief step_thread_name(const struct thread_steps *thread);

/* "?" if it is unknown. */
struct brief step_scalar_text(struct scalar scalar);

/* Appends a scalar of a step's value, or with WHOLE_VALUE all of it, as in "(1, 2, 3)". */
void add_step_value(struct value_ref ref, struct text *out);

/* Appends the operation with its operands, as in "e / sum = 0.04 / inf" or "exp(92.9)". */
void add_operation_text(struct value_ref ref, struct text *out);

/* The same for a test, with its outcome, as in "col < K is false (56 < 56)". */
void add_test_text(struct value_ref ref, struct text *out);

/* Appends what a step did, as in "sum = 4.5" or "barrier". */
void describe_step(struct step step, struct text *out);

/* Whether a thread's story tells of it: an assignment, a branch, a call or a barrier. */
bool is_story_step(struct step step);

/* Writes the members "thread", "step", "file" and "line". */
void json_step_place(struct json *json, struct step step);

/* Writes a scalar, or with WHOLE_VALUE nested arrays. It is null if there is none. */
void json_step_value(struct json *json, const char *key, struct value_ref ref);

/* Writes the values of the operands that went into it. */
void json_step_operands(struct json *json, const char *key, struct value_ref ref);
