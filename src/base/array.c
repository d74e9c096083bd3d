#include "base/array.h"

#include <stdlib.h>
#include <string.h>

int array_reserve(void *array, size_t *capacity, size_t wanted, size_t element_size,
                  struct error *err)
{
	void *elements;

	if (wanted <= *capacity)
		return 0;
	size_t grown = MAX(MAX(wanted, 16), *capacity * 2);
	memcpy(&elements, array, sizeof elements);
	elements = reallocarray(elements, grown, element_size);
	if (!elements)
		return error_no_memory(err);
	memcpy(array, &elements, sizeof elements);
	*capacity = grown;
	return 0;
}
