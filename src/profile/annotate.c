#include "profile/annotate.h"

#include <math.h>

#include "profile/catalogue.h"
#include "profile/check.h"
#include "profile/library.h"

static int percent_of(struct node row)
{
	uint64_t percent = 0;

	if (node_text_is(row, "name", "outer_rate"))
		return 0;
	if (node_text_is(row, "name", "inner_rate"))
		return 100;
	figure_type_find("zones", node_text(row, "name", ""), &percent);
	return percent ? (int)percent : -1;
}

static void add_band(struct node checks, struct node result)
{
	double capacity = node_real(result, "observations.capacity_bytes", NAN);

	for (int percent = 0; percent <= 100; percent++) {
		node_each (row, checks) {
			if (percent_of(row.value) != percent || !node_bool(row.value, "compared", false) ||
			    !node_has(row.value, "expected.low") || !node_has(row.value, "expected.high"))
				continue;
			struct node point = node_object(node_array(result, "expected_zones"), NULL);
			node_set_real(point, "offset", capacity * percent / 100);
			node_set_copy(point, "low_rate", node_get(row.value, "expected.low"));
			node_set_copy(point, "high_rate", node_get(row.value, "expected.high"));
			node_set_copy(result, "expected_origin", node_get(row.value, "origin"));
		}
	}
}

int profile_annotate(const char *folder, struct node result, struct error *err)
{
	struct tree *scratch;

	if (!node_text_is(result, "kind", "zones"))
		return 0;
	if (tree_new(&scratch, err))
		return -1;
	struct node profiles = node_array(tree_root(scratch), "profiles");
	struct node checks = node_array(tree_root(scratch), "checks");
	int rc = profile_library_load(folder, profiles, err);
	if (!rc)
		rc = profile_check_rows(profile_for(profiles, result), result, checks, err);
	add_band(checks, result);
	tree_free(scratch);
	return rc ? rc : tree_check(result, err);
}
