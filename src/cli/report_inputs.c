#include "cli/report_inputs.h"

#include <sys/stat.h>

#include "analysis/detail.h"
#include "api/open.h"
#include "api/results.h"
#include "base/file.h"
#include "base/text.h"
#include "drive/health.h"
#include "record/run_folder.h"

/* Each further log has all of them read again. */
#define MOST_JOINED_LOGS 64

struct reading {
	const struct invocation *invocation;
	double ema_alpha;
	struct node results;
};

static int may_go_on(const struct reading *reading, struct error *err)
{
	if (cli_stop_signal())
		return error_set(err, ERROR_INTERRUPTED, "interrupted; no report was written");
	if (node_count(reading->results) >= REPORT_MOST_RESULTS)
		return error_set(err, ERROR_USAGE, "a report holds at most %d runs", REPORT_MOST_RESULTS);
	return tree_check(reading->results, err);
}

static int analyse(const struct reading *reading, const char *const *paths, size_t n_paths,
                   struct node result, struct error *err)
{
	struct record record;
	int rc = results_analyze(paths, n_paths, &reading->invocation->log_hints, &record, result, err);

	if (!rc && node_text_is(result, "kind", "cachemap")) {
		struct evidence evidence = record_evidence(&record);
		rc = detail_add(&evidence, reading->ema_alpha, result, err);
	}
	record_cleanup(&record);
	node_set_text(result, "input", paths[0]);
	return rc;
}

static int read_drive(const struct reading *reading, const char *name, struct error *err)
{
	struct drive *drive;

	if (may_go_on(reading, err) || drive_open_named(name, &drive, err))
		return -1;
	struct node result = node_object(reading->results, NULL);
	struct node identity = node_object(result, "identity");
	int rc = tree_check(result, err) || results_identify(drive, identity, err) ||
	         health_read(drive, result, err);
	if (!rc) {
		identity_describe(drive_identity(drive), result);
		health_assess(result);
		node_set_text(result, "kind", "health");
		node_set_text(result, "input", name);
		node_set_copy(result, "simulated", node_get(identity, "simulated"));
	}
	drive_close(drive);
	return rc ? -1 : 0;
}

static int read_run(const struct reading *reading, const char *path, struct error *err)
{
	if (may_go_on(reading, err))
		return -1;
	struct node result = node_object(reading->results, NULL);
	return tree_check(result, err) || analyse(reading, &path, 1, result, err) ? -1 : 0;
}

static int read_if_run(void *reading, const char *path, struct error *err)
{
	return path_is_folder(path) && run_folder_exists(path) ? read_run(reading, path, err) : 0;
}

/* A run, a folder of runs or a capture. */
static int read_folder(struct reading *reading, const char *path, struct error *err)
{
	size_t before = node_count(reading->results);
	char name[PATH_MAX + sizeof "dump:"];

	if (run_folder_exists(path))
		return read_run(reading, path, err);
	if (folder_each(path, read_if_run, reading, err))
		return -1;
	if (node_count(reading->results) > before)
		return 0;
	text_format(name, sizeof name, "dump:%s", path);
	if (read_drive(reading, name, err) == 0)
		return 0;
	return err->kind == ERROR_USAGE ? error_prefix(err, "no run and no capture in %s", path) : -1;
}

static bool names_drive(const char *operand)
{
	return text_starts_with(operand, "sim:") || text_starts_with(operand, "dump:");
}

static size_t count_points(struct node result)
{
	return node_count(node_get(result, "iops"));
}

/*
 * Logs of IOPS at other depths, or of reads at other offsets, make one measurement with the log
 * before them. One that repeats a depth starts another.
 */
static int try_joining(const struct reading *reading, const char *const *paths, size_t n_paths,
                       struct node result, bool *joined, struct error *err)
{
	struct tree *tree;

	if (tree_new(&tree, err))
		return -1;
	int rc = analyse(reading, paths, n_paths, tree_root(tree), err);
	*joined =
	    !rc && (!count_points(result) || count_points(tree_root(tree)) > count_points(result));
	if (*joined) {
		for (const char *key; (key = node_first(result).key);)
			node_remove(result, key);
		node_merge(result, tree_root(tree));
	}
	tree_free(tree);
	return rc && err->kind != ERROR_USAGE ? -1 : 0;
}

/* A pipe cannot be read a second time. */
static bool is_plain_file(const char *path)
{
	struct stat status;

	return !text_equal(path, "-") && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Reads the first of `paths`, and those after it that belong to it. */
static int read_logs(const struct reading *reading, const char *const *paths, size_t n_paths,
                     size_t *n_read, struct error *err)
{
	if (read_run(reading, paths[0], err))
		return -1;
	struct node result = node_at(reading->results, node_count(reading->results) - 1);
	bool joined =
	    node_has(result, "source") && is_plain_file(paths[0]) &&
	    (node_text_is(result, "kind", "iops") || node_text_is(result, "kind", "location"));
	while (joined && *n_read < MIN(n_paths, MOST_JOINED_LOGS) && is_plain_file(paths[*n_read])) {
		if (try_joining(reading, paths, *n_read + 1, result, &joined, err))
			return -1;
		*n_read += joined;
	}
	return 0;
}

int report_read_inputs(const struct invocation *invocation, double ema_alpha, struct node results,
                       struct error *err)
{
	struct reading reading = {invocation, ema_alpha, results};

	for (size_t i = 0, n_read; i < invocation->n_operands; i += n_read) {
		const char *const *rest = invocation->operands + i;
		int rc;
		n_read = 1;
		if (names_drive(*rest))
			rc = read_drive(&reading, *rest, err);
		else if (path_is_folder(*rest))
			rc = read_folder(&reading, *rest, err);
		else
			rc = read_logs(&reading, rest, invocation->n_operands - i, &n_read, err);
		if (rc)
			return -1;
	}
	return tree_check(results, err);
}
