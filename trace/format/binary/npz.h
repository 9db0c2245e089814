/* Reads NumPy's .npz files, and tells PyTorch's .pt files from them. */
#pragma once

#include "trace/model/trace.h"

/* It takes any zip archive. */
bool npz_recognises(const uint8_t *bytes, size_t size);

/* Replaces the trace's input with the unpacked arrays, and adds each: see array_trace.h. */
bool npz_read(struct task *task, struct trace *trace);

/* A .pt is a pickle, which can run any code as it is loaded. */
#define PYTORCH_ADVICE                                                                                       \
    "it is a PyTorch pickle, which only Python can load. Save the tensors with "                             \
    "safetensors.torch.save_file() or numpy.save(), or pass them to gputrace.diff() in Python"
