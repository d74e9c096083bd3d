/* Leaves a drive idle until it has emptied its persistent cache. */
#pragma once

#include "probe/session.h"

enum settled {
	SETTLED_CLEAN,     /* the newest writes have left the cache */
	SETTLED_UNSEEN,    /* reads do not show writes going to a cache; it did not wait */
	SETTLED_TIMED_OUT, /* they are still there */
};

/*
 * Writes a few dozen small marks within the range, then idles for at most `seconds`, looking ever
 * more rarely whether they have been moved home. It may be called many times in a run. It uses
 * phases of its own, so the caller sets its phase again afterwards.
 */
MUST_CHECK int settle_run(struct session *session, uint64_t offset_bytes, uint64_t span_bytes,
                          double seconds, enum settled *outcome, struct error *err);
