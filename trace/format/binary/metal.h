/* The reader of dumps of metal-debug 0.1.0's buffer. */
#pragma once

#include "trace/model/trace.h"

/* The format has no magic number, so this is a guess: try it after the formats that have one. */
bool metal_recognises(const uint8_t *bytes, size_t size);

bool metal_read(struct task *task, struct trace *trace);
