#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "qualify/leader.h"
#include "result/json.h"

static int describe_member(const struct leader *leader, const struct member *member,
                           struct node row, struct error *err)
{
	const struct post *post = member->post;
	struct tree *preview;

	node_merge(row, member->entry);
	node_remove(row, "folder");
	node_remove(row, "identified");
	if (!member->alive) {
		node_set_text(row, "problem", post->error.text);
		return 0;
	}
	if (post->node[0])
		node_set_text(row, "drive", post->node);
	if (post->shared_link[0])
		node_set_text(row, "shared_link", post->shared_link);
	node_set_real(row, "expected_seconds", post->expected_seconds);
	node_set_uint(row, "destroyed_bytes",
	              plan_writes(leader->orders.plan) ? node_uint(row, "capacity_bytes", 0) : 0);
	if (tree_parse(member->name, post->preview, strlen(post->preview), &preview, err))
		return -1;
	node_merge(row, tree_root(preview));
	tree_free(preview);
	return 0;
}

static void sum_up(const struct leader *leader, struct node drives)
{
	double seconds = crew_expected_seconds(&leader->crew, leader->jobs, leader->per_link);
	double bytes = 0;
	size_t count = node_count(drives);
	char what[128] = "only read";

	node_each (drive, drives)
		bytes += node_real(drive.value, "destroyed_bytes", 0);
	if (plan_writes(leader->orders.plan))
		text_format(what, sizeof what, "DESTROY ALL DATA (%s) on", capacity_text(bytes).s);
	node_set_real(leader->result, "plan.expected_seconds", seconds);
	node_set_format(leader->result, "summary",
	                "Dry run: nothing was written. The plan %s would %s %zu drive%s, and take "
	                "about %s.",
	                node_text(leader->orders.plan, "name", ""), what, count, count == 1 ? "" : "s",
	                duration_text(seconds).s);
}

int leader_preview(struct leader *leader, struct error *err)
{
	const struct batch_request *request = leader->request;
	struct node result = leader->result;

	node_set_text(result, "kind", "batch-plan");
	node_set_bool(result, "dry_run", true);
	node_set_copy(result, "simulated", node_get(leader->batch, "simulated"));
	struct node drives = node_array(result, "drives");
	for (size_t i = 0; i < leader->crew.n_members; i++) {
		const struct member *member = &leader->crew.members[i];
		if (!member->dismissed && node_has(member->entry, NULL) &&
		    describe_member(leader, member, node_object(drives, NULL), err))
			return -1;
	}
	node_set_copy(result, "plan", leader->orders.plan);
	node_set_bool(result, "plan.writes", plan_writes(leader->orders.plan));
	sum_up(leader, drives);
	/* With consent given, a dry run answers whether the real one would start. */
	node_each (drive, drives)
		if (node_has(drive.value, "refusal") && (request->destroy_list || request->consent.serial))
			return error_set(err, ERROR_REFUSED, "%s", node_text(drive.value, "refusal", ""));
	return tree_check(result, err);
}
