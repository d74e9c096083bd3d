/* A drive's own self-tests. */
#pragma once

#include "base/progress.h"
#include "drive/drive.h"
#include "health/health.h"

/* One short command. A drive that does not tell is no error, and counts as not running one. */
MUST_CHECK int self_test_ask_running(struct drive *drive, bool *running, struct error *err);
/* The drive's own estimate, or a typical figure where it gives none. */
MUST_CHECK int self_test_expected_seconds(struct drive *drive, enum self_test_kind kind,
                                          double *seconds, struct error *err);
/*
 * Starts a test and waits for it on the drive's clock, for at most `deadline_seconds` (0: twice
 * the estimate and ten minutes). Only a new, completed entry in the drive's log passes. Fails when
 * the drive stops answering or the observer cancels; a cancelled or overdue test is aborted.
 */
MUST_CHECK int self_test_perform(struct drive *drive, enum self_test_kind kind,
                                 double deadline_seconds, const struct observer *observer,
                                 struct self_test_outcome *out, struct error *err);
