/* What is published about the recording of drive models. Never a measurement. */
#pragma once

#include "result/tree.h"

/*
 * Sets "listed_recording" to "dm-smr", "host-aware", "host-managed", "cmr", "mixed" or "unknown",
 * and "listed_source" where the model is listed. `model` is the drive's whole model string.
 */
void model_list_describe(const char *model, struct node out);
