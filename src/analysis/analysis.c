#include "analysis/analysis.h"

#include "analysis/commands.h"
#include "analysis/disturbance.h"
#include "analysis/unfinished.h"
#include "base/text.h"

static const struct analysis {
	const char *kind;
	analysis_fn *analyze;
	void (*advise)(const struct evidence *evidence, struct node result);
} analyses[] = {
    {"cachemap", cachemap_analyze, advice_add},
    {"sweep", sweep_analyze, advice_add},
    {"detect", detect_analyze, advice_add},
    {"recover", recover_analyze, advice_add},
    {"zones", zones_analyze},
    {"iops", iops_analyze},
    {"surface", surface_analyze},
    {"location", location_analyze},
    {"run", jobs_analyze, advice_add_for_jobs},
};

static void qualify(const struct analysis *analysis, const struct record *record, struct node out)
{
	struct evidence evidence = record_evidence(record);

	disturbance_qualify(&evidence, out);
	if (!text_equal(node_text(tree_root(record->header), "state", "complete"), "complete"))
		unfinished_qualify(out, analysis->analyze == detect_analyze);
}

static int analyze(const struct analysis *analysis, const struct record *record, struct node out,
                   struct error *err)
{
	struct evidence evidence = record_evidence(record);

	node_object(out, "findings");
	if (analysis->analyze(&evidence, out, err))
		return -1;
	commands_report(&evidence, out);
	if (record_damage(record)) {
		unfinished_withdraw(out, record_damage(record));
		return tree_check(out, err);
	}
	qualify(analysis, record, out);
	node_each (job, node_get(out, "jobs"))
		if (node_has(job.value, "analysis"))
			qualify(analysis, record, node_get(job.value, "analysis"));
	if (analysis->advise)
		analysis->advise(&evidence, out);
	return tree_check(out, err);
}

int analysis_run(const struct record *record, struct node result, struct error *err)
{
	const char *kind = node_text(tree_root(record->header), "kind", "");
	const struct analysis *analysis = analyses;
	struct tree *own;

	if (tree_check(tree_root(record->header), err))
		return -1;
	while (!text_equal(kind, analysis->kind))
		if (++analysis == analyses + COUNT_OF(analyses))
			return error_set(err, ERROR_USAGE, "this sgsmr knows no measurement of kind '%.40s'",
			                 kind);
	/* A tree of its own, since `result` already names the drive. */
	if (tree_new(&own, err))
		return -1;
	node_set_copy(tree_root(own), "notes", node_get(result, "notes"));
	int rc = analyze(analysis, record, tree_root(own), err);
	if (!rc)
		node_merge(result, tree_root(own));
	tree_free(own);
	return rc ? rc : tree_check(result, err);
}
