#include "analysis/unfinished.h"

#include "base/text.h"
#include "result/finding.h"

#define CUT_SHORT "the run was cut short"

static void withdraw(struct node finding)
{
	node_set_text(finding, "state", "inconclusive");
	node_set_format(finding, "why", CUT_SHORT "; until then: %s", node_text(finding, "why", ""));
	node_remove(finding, "value");
}

void unfinished_qualify(struct node result)
{
	node_each (member, node_get(result, "findings")) {
		struct node finding = member.value;
		bool no_signs = node_text_is(finding, "value", "no-smr-signs");

		if (no_signs && node_text_is(result, "kind", "detect"))
			result_set_inconclusive(result);
		if (no_signs || finding_state(finding) == FINDING_ABSENT)
			withdraw(finding);
		else if (finding_state(finding) >= FINDING_LIKELY && !text_equal(member.key, "recording") &&
		         !node_has(finding, "disqualified"))
			finding_disqualify(finding, CUT_SHORT);
	}
	if (node_has(result, "summary"))
		node_set_format(result, "summary", "The run was cut short. Until then: %s",
		                node_text(result, "summary", ""));
}
