#include "host/remarks.h"

#include <string.h>

#include "base/text.h"

void remarks_add(struct remarks *remarks, const char *format, ...)
{
	char raw[sizeof remarks->items[0]], phrase[sizeof raw];
	va_list arguments;

	va_start(arguments, format);
	text_vformat(raw, sizeof raw, format, arguments);
	va_end(arguments);
	text_sanitize(phrase, sizeof phrase, raw, strlen(raw));
	for (size_t i = 0; i < remarks->count; i++)
		if (text_equal(remarks->items[i], phrase))
			return;
	if (remarks->count == COUNT_OF(remarks->items))
		text_copy(remarks->items[remarks->count - 1], sizeof phrase, "and more");
	else
		text_copy(remarks->items[remarks->count++], sizeof phrase, phrase);
}

void remarks_merge(struct remarks *remarks, const struct remarks *from)
{
	for (size_t i = 0; i < from->count; i++)
		remarks_add(remarks, "%s", from->items[i]);
}

void remarks_join(const struct remarks *remarks, char *out, size_t size)
{
	out[0] = '\0';
	for (size_t i = 0; i < remarks->count; i++)
		text_append(out, size, "%s%s", i ? "; " : "", remarks->items[i]);
}
