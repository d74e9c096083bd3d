/* Watches a full cache empty: for the recovery time, and on the way for the band size. */
#pragma once

#include "probe/fill.h"

/* Plants marks in the chunks of a fill that reached its cliff, and takes the first look. */
MUST_CHECK int watch_begin(struct session *session, const struct fill *fill,
                           const struct cliff *cliff, struct error *err);
/* Whether the record holds a beginning to go on from. */
bool watch_begun(const struct session *session);
/* Takes a look, since the time for which the run was stopped is a gap like any other. */
MUST_CHECK int watch_resume(struct session *session, const struct fill *fill, struct error *err);
/* Idles and looks until the cache is clean or the run's clock reaches `deadline_seconds`. */
MUST_CHECK int watch_run(struct session *session, const struct fill *fill, double deadline_seconds,
                         struct error *err);
