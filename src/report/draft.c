#include "report/draft.h"

#include <stdlib.h>

#include "base/file.h"

int draft_open(struct draft *draft, struct error *err)
{
	*draft = (struct draft){0};
	draft->stream = open_memstream(&draft->bytes, &draft->length);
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
