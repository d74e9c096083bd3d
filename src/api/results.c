#include "api/results.h"

#include <string.h>

#include "analysis/analysis.h"
#include "api/hints.h"
#include "base/file.h"
#include "base/text.h"
#include "health/declaration.h"
#include "health/health_json.h"
#include "identity/identify.h"
#include "profile/claims.h"
#include "profile/facts/facts_json.h"
#include "profile/model_list.h"
#include "record/run_folder.h"
#include "result/finding.h"
#include "result/verdict.h"

void results_mark_failed(struct node result, const struct error *err)
{
	if (node_has(result, "verdict"))
		verdict_add(result, VERDICT_INCONCLUSIVE, "Not finished: %s", err->text);
	node_set_text(result, "error", err->text);
}

void results_add_listing(struct node result)
{
	if (node_has(result, "drive"))
		model_list_describe(node_text(result, "drive.model_name", ""), result);
	if (node_has(finding_get(result, "recording"), NULL))
		claims_annotate(result);
}

int results_measure(struct drive *drive, const struct measurement *measurement, struct node result,
                    struct error *err)
{
	int rc = measure_run(drive, measurement, result, err);

	results_add_listing(result);
	if (!rc)
		rc = hints_advise(drive, result, err);
	return rc ? rc : tree_check(result, err);
}

bool find_run_folder(const char *path, char folder[PATH_MAX])
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;

	text_copy(folder, PATH_MAX, path);
	if (path_is_folder(path))
		return true;
	text_format(folder, PATH_MAX, "%.*s", slash ? (int)(name - path) : 1, slash ? path : ".");
	return (text_equal(name, "run.json") || text_equal(name, "trace.csv")) &&
	       run_folder_exists(folder);
}

static int read_inputs(const char *const *paths, size_t n_paths, const struct log_hints *hints,
                       struct record *record, struct node result, struct error *err)
{
	char folder[PATH_MAX];

	for (size_t i = 0; i < n_paths; i++) {
		if (!find_run_folder(paths[i], folder))
			continue;
		if (n_paths > 1)
			return error_set(err, ERROR_USAGE,
			                 "run folders are analysed one at a time; `sgsmr report` and `sgsmr "
			                 "compare` take several");
		node_set_text(result, "run", folder);
		return run_folder_read(folder, record, err);
	}
	return log_read(paths, n_paths, hints, record, err);
}

static int analyze(struct record *record, struct node result, struct error *err)
{
	record_describe(record, result);
	if (analysis_run(record, result, err))
		return -1;
	results_add_listing(result);
	return tree_check(result, err);
}

int results_analyze(const char *const *paths, size_t n_paths, const struct log_hints *hints,
                    struct record *record, struct node result, struct error *err)
{
	if (record_init(record, err) || read_inputs(paths, n_paths, hints, record, result, err))
		return -1;
	return analyze(record, result, err);
}

int results_analyze_log(struct lines *lines, const struct log_hints *hints, struct record *record,
                        struct node result, struct error *err)
{
	if (record_init(record, err) || log_read_lines(lines, hints, record, err))
		return -1;
	return analyze(record, result, err);
}

void results_add_assessment(const struct assessment *assessment, struct node result)
{
	assessment_to_json(assessment, result);
	model_facts_note_unlike(result);
	model_facts_rank_age(result);
}

int results_identify(struct drive *drive, struct node result, struct error *err)
{
	node_set_text(result, "kind", "identify");
	node_set_bool(result, "simulated", drive_transport(drive)->simulated);
	enum recording declared;
	if (identity_describe_fully(drive, result, err) ||
	    declaration_read(drive, false, &declared, err))
		return -1;
	if (declared != drive_identity(drive)->declared) {
		node_set_text(result, "declared_recording", recording_names[declared]);
		result_note(result, "The drive states its recording in Seagate's FARM log.");
	}
	if (drive_check_unreplaced(drive, err))
		return -1;
	model_list_describe(drive_identity(drive)->model, result);
	model_facts_note_unlike(result);
	return tree_check(result, err);
}
