/* Holds what a drive declares, what the model list says and what was measured side by side. */
#pragma once

#include "result/tree.h"

/*
 * For a result with a "recording" finding. Where a measurement goes against "listed_recording" or
 * "declared_recording", sets "contradicts_list" or "contradicts_declaration" and adds a note.
 * For a read-only `detect`, sums all three up in "summary" and sets "next_command".
 * It never changes a finding.
 */
void recording_reconcile(struct node result);
