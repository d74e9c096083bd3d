#include "record/record.h"

int record_init(struct record *record, struct error *err)
{
	*record = (struct record){.trace.block_bytes = 1};
	return tree_new(&record->header, err);
}

void record_cleanup(struct record *record)
{
	tree_free(record->header);
	record->header = NULL;
	trace_cleanup(&record->trace);
}

struct evidence record_evidence(const struct record *record)
{
	struct node header = tree_root(record->header);

	return (struct evidence){
	    .trace = &record->trace,
	    .settings = node_get(header, "settings"),
	    .observations = node_get(header, "observations"),
	};
}
