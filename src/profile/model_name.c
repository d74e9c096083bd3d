#include "profile/model_name.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"

void model_token(const char *model, char *out, size_t size)
{
	static const char *const makers[] = {"WDC ",     "TOSHIBA ", "HGST ",
	                                     "HITACHI ", "SEAGATE ", "SAMSUNG "};

	for (size_t i = 0; i < COUNT_OF(makers); i++)
		if (strncasecmp(model, makers[i], strlen(makers[i])) == 0)
			model += strlen(makers[i]);
	model += strspn(model, " ");
	text_format(out, size, "%.*s", (int)strcspn(model, "- "), model);
}
