#include "report/pages/markup.h"

#include <string.h>

void markup_text(FILE *out, const char *text, size_t length)
{
	static const char special[] = "&<>\"'";
	static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};

	for (size_t i = 0; i < length; i++) {
		const char *found = strchr(special, text[i]);
		if (found && *found)
			fputs(entities[found - special], out);
		else
			fputc(text[i], out);
	}
}

void markup_string(FILE *out, const char *text)
{
	markup_text(out, text, strlen(text));
}

void markup_element(FILE *out, const char *tag, const char *attributes, const char *text)
{
	fprintf(out, "<%s%s>", tag, attributes);
	markup_string(out, text);
	fprintf(out, "</%s>", tag);
}
