/* Every report on a trace, for a front end that offers them all. Code that needs one includes its header. */
#pragma once

#include "trace/report/describe.h"
#include "trace/report/diff_json.h"
#include "trace/report/diff_report.h"
#include "trace/report/dispatch_report.h"
#include "trace/report/entries_report.h"
#include "trace/report/explanation_report.h"
#include "trace/report/finding_report.h"
#include "trace/report/grid_report.h"
#include "trace/report/health_report.h"
#include "trace/report/histogram_report.h"
#include "trace/report/pivot_report.h"
#include "trace/report/summary_report.h"
#include "trace/report/tag_report.h"
#include "trace/report/tensor_report.h"
