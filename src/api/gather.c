#include "api/gather.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "api/open.h"
#include "api/reports.h"
#include "api/results.h"
#include "base/drive_name.h"
#include "base/file.h"
#include "base/text.h"
#include "health/health_json.h"
#include "health/read.h"
#include "identity/identity_json.h"
#include "record/run_folder.h"
#include "result/verdict.h"

struct search {
	const struct gathering *how;
	struct node results;
	unsigned depth;
};

static struct node add_result(struct node results, const char *input)
{
	struct node result = node_object(results, NULL);

	node_set_text(result, "input", input);
	return result;
}

static bool is_capture(const char *folder)
{
	return folder_holds(folder, "identify.bin") || folder_holds(folder, "inquiry.bin");
}

bool names_a_drive(const char *name)
{
	struct stat status;

	if (drive_name_kind(name) != NAME_PATH)
		return true;
	return stat(name, &status) == 0 &&
	       (S_ISBLK(status.st_mode) || S_ISCHR(status.st_mode) || is_capture(name));
}

static int measure(struct drive *drive, const struct probe *probe, const struct gathering *how,
                   struct node result, struct error *err)
{
	struct measurement measurement = {
	    .probe = probe, .seed = MEASURE_DEFAULT_SEED, .unsaved = true, .observer = how->observer};

	if (probe_new_settings(probe, &measurement.settings, err))
		return -1;
	int rc = results_measure(drive, &measurement, result, err);
	free(measurement.settings);
	return rc;
}

static int read_health(struct drive *drive, bool judge, struct node result, struct error *err)
{
	struct health health = {0};
	struct assessment assessment;
	int rc = health_examine(drive, &health, err);

	health_to_json(&health, result);
	if (judge) {
		health_judge(&health, &assessment);
		results_add_assessment(&assessment, result);
		concerns_cleanup(&assessment.concerns);
	}
	health_cleanup(&health);
	return rc;
}

static int read_drive(struct drive *drive, const char *name, const struct search *search,
                      struct error *err)
{
	if (results_identify(drive, add_result(search->results, name), err))
		return -1;
	struct node health = add_result(search->results, name);
	node_set_text(health, "kind", "health");
	node_set_bool(health, "simulated", drive_transport(drive)->simulated);
	identity_describe(drive_identity(drive), health);
	if (read_health(drive, search->how->judge_health, health, err))
		return -1;
	if (!search->how->measure_drives || drive_transport(drive)->replays)
		return 0;
	if (measure(drive, &zones_probe, search->how, add_result(search->results, name), err))
		return -1;
	return measure(drive, &iops_probe, search->how, add_result(search->results, name), err);
}

static int gather_drive(const char *name, const struct search *search, struct error *err)
{
	char full_name[PATH_MAX + 8];
	struct drive *drive;

	text_format(full_name, sizeof full_name, "%s%s",
	            drive_name_prefix(path_is_folder(name) ? NAME_DUMP : NAME_PATH), name);
	if (drive_open_named(full_name, &drive, err))
		return -1;
	int rc = read_drive(drive, name, search, err);
	drive_close(drive);
	return rc;
}

/* A run folder, or else the log that is open as `lines`. */
static int gather_record(const char *path, struct lines *lines, const struct search *search,
                         struct error *err)
{
	struct node result = add_result(search->results, path);
	struct record record;
	int rc = lines ? results_analyze_log(lines, search->how->hints, &record, result, err)
	               : results_analyze(&path, 1, search->how->hints, &record, result, err);

	if (!rc && search->how->on_record)
		rc = search->how->on_record(search->how->context, &record, result, err);
	record_cleanup(&record);
	if (search->how->on_record)
		return rc;
	/* Only pictures need these, and thousands of results may be held at once. */
	node_remove(result, "throughput");
	node_remove(result, "zone_samples");
	node_remove(result, "regions");
	return rc;
}

static int leave_out(const struct search *search, const char *name, const char *why)
{
	if (search->how->on_left_out)
		search->how->on_left_out(search->how->context, name, why);
	return 0;
}

/* It may have shown a fault, so what is judged without it cannot pass. */
static int leave_unread(const struct search *search, const char *name, const char *why)
{
	if (node_has(search->how->judged, NULL))
		verdict_add(search->how->judged, VERDICT_INCONCLUSIVE, "Left out %s: %s.", name, why);
	else
		leave_out(search, name, why);
	return 0;
}

static int gather_report(const struct named_report *named, const struct search *search,
                         struct error *err)
{
	struct identity identity;

	/* A folder of a machine's reports has those of its other devices too. */
	if (search->depth && smartctl_identity(named->report, &identity, err))
		return smartctl_is_empty(named->report) ? leave_unread(search, named->name, err->text)
		                                        : leave_out(search, named->name, err->text);
	if (report_identify(named, add_result(search->results, named->name), err))
		return -1;
	struct node health = add_result(search->results, named->name);
	node_set_text(health, "kind", "health");
	return report_health(named, search->how->judge_health, health, err);
}

static int gather_reports(const char *path, struct lines *lines, const struct search *search,
                          struct error *err)
{
	struct smartctl_file file = {0};
	int rc = smartctl_read(lines, &file, err);

	for (size_t i = 0; !rc && i < file.count; i++) {
		struct named_report named = report_named(path, &file, i);
		rc = gather_report(&named, search, err);
	}
	smartctl_file_cleanup(&file);
	return rc;
}

/* It is opened once, since it may be a pipe. In a folder, a file that is no report is ignored. */
static int gather_file(const char *path, const struct search *search, struct error *err)
{
	struct lines *lines;

	if (lines_open(path, LARGEST_LOG_BYTES, &lines, err)) {
		if (!search->depth || err->kind != ERROR_USAGE)
			return -1;
		return file_may_be_report(path) ? leave_unread(search, path, err->text) : 0;
	}
	bool is_report;
	int rc = lines_are_report(lines, &is_report, err) ? -1
	         : is_report                              ? gather_reports(path, lines, search, err)
	         : search->depth                          ? 0
	                                                  : gather_record(path, lines, search, err);
	lines_close(lines);
	return rc;
}

static int gather_entry(void *context, const char *path, struct error *err)
{
	struct search inner = *(struct search *)context;

	if (node_count(inner.results) > GATHER_MOST_RESULTS)
		return error_set(err, ERROR_USAGE, "more than the limit of %d runs", GATHER_MOST_RESULTS);
	if (!observer_update(&inner.how->observer,
	                     &(struct progress){.activity = "reading runs", .seconds_left = NAN}))
		return error_set(err, ERROR_INTERRUPTED, "interrupted");
	if (run_folder_exists(path))
		return gather_record(path, NULL, &inner, err);
	if (is_capture(path))
		return gather_drive(path, &inner, err);
	if (names_a_file(path) || path_is_out_of_reach(path))
		return gather_file(path, &inner, err);
	if (!path_is_folder(path))
		return 0;
	if (++inner.depth <= GATHER_DEEPEST_FOLDER)
		return folder_each(path, gather_entry, &inner, err);
	return leave_unread(&inner, path, "it lies too deep among folders");
}

int results_gather(const char *name, const struct gathering *how, struct node results,
                   struct error *err)
{
	struct search search = {how, results};
	char folder[PATH_MAX];
	size_t n_before = node_count(results);
	int rc = names_a_drive(name)             ? gather_drive(name, &search, err)
	         : path_is_folder(name)          ? gather_entry(&search, name, err)
	         : find_run_folder(name, folder) ? gather_record(name, NULL, &search, err)
	                                         : gather_file(name, &search, err);

	if (rc || tree_check(results, err))
		return -1;
	if (node_count(results) == n_before)
		return error_set(err, ERROR_USAGE, "%s holds no run and no capture, and no smartctl report",
		                 name);
	return 0;
}
