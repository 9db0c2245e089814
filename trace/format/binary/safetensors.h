/* Reads Hugging Face's .safetensors files. */
#pragma once

#include "trace/model/trace.h"

bool safetensors_recognises(const uint8_t *bytes, size_t size);

/* Adds each tensor of the trace's input as an array: see array_trace.h. */
bool safetensors_read(struct task *task, struct trace *trace);
