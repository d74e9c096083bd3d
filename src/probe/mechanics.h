/* The few hundred reads from which analysis takes rotation speed and the seek curve. */
#pragma once

#include "probe/session.h"

/* Stays inside the range, and does nothing in one too small for it. */
MUST_CHECK int mechanics_run(struct session *session, uint64_t first_lba, uint64_t n_blocks,
                             struct error *err);
