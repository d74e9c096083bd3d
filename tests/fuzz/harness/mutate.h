/* Changes that keep most of an input's shape, so that it gets past the parser. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/rng.h"

/* Makes one or a few changes in place, within `room` bytes, and returns the new length. */
size_t mutate(uint8_t *bytes, size_t length, size_t room, struct rng *rng);
