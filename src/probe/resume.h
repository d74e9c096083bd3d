/* Taking up a saved run where it stopped. */
#pragma once

#include "probe/session_state.h"

/* Opens the measurement's folder, checks that it is this drive's, and loads its settings. */
MUST_CHECK int resume_load(struct session *session, struct error *err);
/* Starts the clock and the totals from the record, and records the gap. */
MUST_CHECK int resume_continue(struct session *session, struct error *err);
