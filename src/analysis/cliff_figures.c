#include "analysis/cliff_figures.h"

#include "base/units.h"

static void add_rate(struct node result, const char *name, const char *side, struct stretch stretch)
{
	finding_set_real(finding_add(result, name, FINDING_LIKELY, "the mean of %s %s the cliff",
	                             duration_text(stretch.seconds).s, side),
	                 stretch_rate(stretch), 0, 0);
}

void cliff_figures_add(const struct cliff *cliff, bool clean_start, struct node result)
{
	if (!(cliff->bytes > 0))
		return;
	double write_bytes = cliff->bytes / (double)cliff->at;
	struct node finding =
	    finding_add(result, "cache_writes", clean_start ? FINDING_MEASURED : FINDING_LIKELY,
	                "writes of %s before the cliff%s", size_text(write_bytes).s,
	                clean_start ? ", from a clean cache" : "; the cache may not have been empty");

	finding_set_count(finding, cliff->at, whole_bytes(cliff->low_bytes / write_bytes),
	                  whole_bytes(ceil(cliff->high_bytes / write_bytes)));
	node_set_bool(result, "clean_start", clean_start);
	add_rate(result, "rate_before", "before", cliff->before);
	add_rate(result, "rate_after", "after", cliff->after);
}
