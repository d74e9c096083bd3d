#include "report/draft.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/file.h"

static ssize_t append(void *context, const char *bytes, size_t length)
{
	struct draft *draft = context;
	struct error ignored;

	if (array_reserve(&draft->bytes, &draft->capacity, draft->length + length + 1, 1, &ignored))
		return 0;
	memcpy(draft->bytes + draft->length, bytes, length);
	draft->length += length;
	draft->bytes[draft->length] = '\0';
	return (ssize_t)length;
}

/* A stream of open_memstream() drops text without a sign when memory runs out. */
int draft_open(struct draft *draft, struct error *err)
{
	*draft = (struct draft){0};
	draft->stream = fopencookie(draft, "w", (cookie_io_functions_t){.write = append});
	return draft->stream ? 0 : error_no_memory(err);
}

int draft_save(struct draft *draft, const char *path, struct error *err)
{
	int rc = fflush(draft->stream) != 0 || ferror(draft->stream)
	             ? error_no_memory(err)
	             : file_replace(path, draft->bytes, draft->length, err);

	draft_discard(draft);
	return rc;
}

void draft_discard(struct draft *draft)
{
	if (draft->stream)
		fclose(draft->stream);
	free(draft->bytes);
	*draft = (struct draft){0};
}
