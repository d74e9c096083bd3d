#include "proto/id_text.h"

#include <string.h>

#include "base/text.h"

void id_text_decode(char *out, size_t size, const uint8_t *field, size_t length)
{
	while (length && (*field == ' ' || !*field)) {
		field++;
		length--;
	}
	length = strnlen((const char *)field, length);
	while (length && field[length - 1] == ' ')
		length--;
	text_sanitize(out, size, field, length);
}
