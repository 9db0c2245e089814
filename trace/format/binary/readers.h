/* The readers that other folders call directly, for a debug buffer or an array that is already in memory. */
#pragma once

#include "trace/format/binary/array_trace.h"
#include "trace/format/binary/raw.h"
