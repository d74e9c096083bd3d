/* fio's JSON report: one row of the IOPS table for each group of jobs and direction. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "base/units.h"
#include "record/logs/format.h"
#include "result/json.h"

#define DEEPEST 65536

/* Jobs that ran at the same time. */
struct group {
	struct node report, jobs;
	size_t first, end;
};

static bool recognises(const struct log_source *source)
{
	return log_preview_find(source, "\"fio version\"");
}

/* The text from the first brace to the last: fio may print notes around it. */
static int gather(struct log_source *source, char **text, size_t *length, struct error *err)
{
	const struct log_line *line;
	size_t capacity = 0, used = 0;
	int more;

	while ((more = log_next_line(source, &line, err)) > 0) {
		size_t size = strlen(line->text);
		if (!used && *line->text != '{')
			continue;
		if (used + size >= JSON_LARGEST_FILE)
			return error_set(err, ERROR_USAGE, "%s is larger than %s", source->name,
			                 size_text(JSON_LARGEST_FILE).s);
		if (array_reserve(text, &capacity, used + size + 1, 1, err))
			return -1;
		memcpy(*text + used, line->text, size);
		used += size;
		(*text)[used++] = '\n';
		if (text_ends_with(line->text, "}"))
			*length = used;
	}
	return more;
}

/* Options are strings, and there only when the job file sets them. */
static const char *option_of(const struct group *group, size_t job, const char *name,
                             const char *fallback)
{
	return node_text(node_get(node_at(group->jobs, job), "job options"), name,
	                 node_text(node_get(group->report, "global options"), name, fallback));
}

static uint64_t count_option(const struct group *group, size_t job, const char *name)
{
	uint64_t count = strtoull(option_of(group, job, name, "1"), NULL, 10);

	return CLAMP(count, 1, DEEPEST);
}

static uint64_t depth_of(const struct group *group)
{
	uint64_t depth = 0;

	for (size_t job = group->first; job < group->end; job++) {
		/* The engines named after read(2) and its kin ignore iodepth. */
		bool waits = strstr(option_of(group, job, "ioengine", "psync"), "sync");
		depth += waits ? 1 : count_option(group, job, "iodepth");
	}
	/* group_reporting folds a job's clones into one entry. */
	return group->end - group->first > 1 ? depth
	                                     : depth * count_option(group, group->first, "numjobs");
}

static const char *objection(const struct group *group)
{
	const char *file = option_of(group, group->first, "filename", "");

	for (size_t job = group->first; job < group->end; job++) {
		const char *pattern =
		    option_of(group, job, "rw", option_of(group, job, "readwrite", "read"));
		if (node_int(node_at(group->jobs, job), "error", 0))
			return "the job ended with an error";
		if (!text_starts_with(pattern, "rand"))
			return "sequential access";
		if (text_starts_with(pattern, "randrw"))
			return "a mix of reads and writes";
		if (text_equal(option_of(group, job, "direct", "0"), "0") &&
		    !text_equal(option_of(group, job, "ioengine", ""), "sg"))
			return "buffered access, which the host's memory can answer";
		if (!text_equal(option_of(group, job, "size", "100%"), "100%"))
			return "a span that the job limits, which shortens the seeks";
		if ((strchr(file, ':') && !strstr(file, "\\:")) ||
		    !text_equal(option_of(group, job, "filename", ""), file))
			return "several drives at once";
	}
	return NULL;
}

/* Latencies are in ns from fio 2.99 on, and in microseconds under other keys before. */
static void add_latencies(struct node figures, struct node row)
{
	/* A tree's keys have '_' for the '.' of fio's "99.900000". */
	static const char *const percentiles[][2] = {
	    {"percentile.50_000000", "p50_us"},
	    {"percentile.99_000000", "p99_us"},
	    {"percentile.99_900000", "p999_us"},
	    {"max", "max_us"},
	};
	bool in_ns = node_has(figures, "clat_ns");
	struct node completion = node_get(figures, in_ns ? "clat_ns" : "clat");
	struct node whole = node_get(figures, in_ns ? "lat_ns" : "lat");
	double per_us = in_ns ? NS_PER_US : 1;

	node_set_real(row, "mean_us", node_real(whole, "mean", NAN) / per_us);
	for (size_t i = 0; i < COUNT_OF(percentiles); i++)
		node_set_real(row, percentiles[i][1],
		              node_real(completion, percentiles[i][0], NAN) / per_us);
}

static void add_row(const struct group *group, const char *direction, struct node table)
{
	struct node figures = node_get(node_at(group->jobs, group->first), direction);
	uint64_t n_commands = node_uint(figures, "total_ios", 0), block_bytes;
	struct error ignored;
	double iops = 0;

	for (size_t job = group->first; job < group->end; job++)
		iops += node_real(node_get(node_at(group->jobs, job), direction), "iops", 0);
	if (!(iops > 0))
		return;
	struct node row = node_object(table, NULL);
	node_set_uint(row, "depth", depth_of(group));
	if (n_commands && node_has(figures, "io_kbytes"))
		node_set_uint(row, "block_bytes", node_uint(figures, "io_bytes", 0) / n_commands);
	else if (!parse_size(option_of(group, group->first, "bs", "4k"), &block_bytes, &ignored))
		node_set_uint(row, "block_bytes", block_bytes);
	node_set_text(row, "operation", direction);
	node_set_real(row, "iops", iops);
	add_latencies(figures, row);
	node_set_real(row, "achieved_depth", iops * node_real(row, "mean_us", NAN) / 1e6);
	node_set_real(row, "seconds", node_real(figures, "runtime", NAN) / 1e3);
	if (objection(group))
		node_set_text(row, "disqualified", objection(group));
}

static int add_groups(struct log_source *source, struct node report, struct error *err)
{
	struct node table = node_array(log_observations(source), "iops_points");
	struct group group = {report, node_get(report, "jobs")};
	size_t n_before = node_count(table), n_jobs = node_count(group.jobs);

	for (; group.first < n_jobs; group.first = group.end) {
		int64_t id = node_int(node_at(group.jobs, group.first), "groupid", -1);
		group.end = group.first + 1;
		while (group.end < n_jobs && id >= 0 &&
		       node_int(node_at(group.jobs, group.end), "groupid", -1) == id)
			group.end++;
		add_row(&group, "read", table);
		add_row(&group, "write", table);
	}
	if (tree_check(table, err))
		return -1;
	if (node_count(table) == n_before)
		return error_set(err, ERROR_USAGE, "%s reports no job that read or wrote", source->name);
	return 0;
}

static int read_report(struct log_source *source, struct error *err)
{
	struct tree *report = NULL;
	char *text = NULL;
	size_t length = 0;
	bool failed = log_set_kind(source, "iops", true, err) || gather(source, &text, &length, err) ||
	              tree_parse(source->name, text ? text : "", length, &report, err) ||
	              add_groups(source, tree_root(report), err);

	tree_free(report);
	free(text);
	return failed ? -1 : 0;
}

const struct log_format fio_json_format = {"fio-json", LOG_FORMAT_AUTO, recognises, read_report};
