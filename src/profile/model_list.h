/* What is published about the recording of drive models. Never a measurement. */
#pragma once

#include "result/tree.h"

/*
 * Sets "listed_recording" to "dm-smr", "host-aware", "host-managed", "cmr", "mixed" (the sources
 * disagree) or "unknown". A listed model also gets "listed_family", "listed_source",
 * "listed_references" and "listed_evidence": "cross-checked", "one-source", "unverified" or
 * "disputed". `model` is the drive's whole model string.
 */
void model_list_describe(const char *model, struct node out);
