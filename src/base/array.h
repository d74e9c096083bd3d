/* Growing arrays. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/*
 * Makes room for `wanted` elements, doubling as it goes. `array` is the address of the pointer
 * to the first element. On failure the array stays as it was.
 */
MUST_CHECK int array_reserve(void *array, size_t *capacity, size_t wanted, size_t element_size,
                             struct error *err);
