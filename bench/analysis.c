/* Reads and analyses a saved fill of 1 and of 10 million commands: time, memory and their ratio. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "api/results.h"
#include "base/file.h"
#include "base/rng.h"
#include "record/logs/writes.h"
#include "record/run_folder.h"
#include "result/finding.h"

#define SMALL_COMMANDS 1000000
#define LARGE_COMMANDS 10000000
#define MOST_SECONDS 10.0
#define MOST_MIB 512.0
#define PERIOD 240
#define SLOW_SHARE 0.01

static double cpu_seconds(void)
{
	return (double)clock() / CLOCKS_PER_SEC;
}

/* One command a chunk, which is the most that analysis can have to keep. */
static int write_trace(const char *path, uint64_t n_commands, struct error *err)
{
	FILE *out = fopen(path, "w");
	struct rng rng = rng_seeded(1, 0);
	unsigned long long now_ns = 0;

	if (!out)
		return error_errno(err, ERROR_SYSTEM, "cannot write %s", path);
	fputs("phase,chunk,op,lba,blocks,submit_ns,done_ns,status\n", out);
	for (unsigned long long i = 0; i < n_commands; i++) {
		double seconds = i >= n_commands * (1 - SLOW_SHARE) ? 0.2 : i % PERIOD ? 0.002 : 0.4;
		unsigned long long took_ns = ns_from_seconds(seconds * (0.9 + 0.2 * rng_uniform(&rng)));

		fprintf(out, PHASE_FILL ",%llu,write,%llu,8,%llu,%llu,ok\n", i,
		        (unsigned long long)rng_below(&rng, 16 * GIB), now_ns, now_ns + took_ns);
		now_ns += took_ns;
	}
	return fclose(out) ? error_errno(err, ERROR_SYSTEM, "cannot write %s", path) : 0;
}

static int make_run(const char *path, uint64_t n_commands, struct error *err)
{
	struct run_folder folder = {0};
	struct record record;
	char trace_path[PATH_MAX];
	bool failed = record_init(&record, err) || run_folder_create(path, "", &folder, err);

	record.trace.block_bytes = 512;
	node_set_text(tree_root(record.header), "kind", "cachemap");
	node_set_text(tree_root(record.header), "state", "complete");
	node_set_bool(tree_root(record.header), "simulated", true);
	failed = failed || run_folder_save(&folder, &record, (struct node){0}, err) ||
	         run_folder_close(&folder, err) || path_join(trace_path, path, "trace.csv", err) ||
	         write_trace(trace_path, n_commands, err);
	record_cleanup(&record);
	return failed ? -1 : 0;
}

static int analyse_run(const char *path, uint64_t n_commands, double *seconds, struct error *err)
{
	struct record record = {0};
	struct tree *tree;
	double start = cpu_seconds();

	if (tree_new(&tree, err))
		return -1;
	int rc = results_analyze(&path, 1, &(struct log_hints){0}, &record, tree_root(tree), err);
	*seconds = cpu_seconds() - start;
	if (!rc && (finding_value(tree_root(tree), "journal_period") != PERIOD ||
	            finding_value(tree_root(tree), "cache_writes") != n_commands * (1 - SLOW_SHARE)))
		rc = error_set(err, ERROR_SYSTEM, "the findings are wrong");
	record_cleanup(&record);
	tree_free(tree);
	return rc;
}

static int remove_entry(void *context, const char *path, struct error *err)
{
	(void)context;
	return unlink(path) ? error_errno(err, ERROR_SYSTEM, "cannot remove %s", path) : 0;
}

static int measure(uint64_t n_commands, double *seconds, double *peak_mib, struct error *err)
{
	const char *parent = getenv("TMPDIR");
	char path[PATH_MAX];
	struct rusage usage;
	struct error later;

	if (path_join(path, parent ? parent : "/tmp", "sgsmr-bench-XXXXXX", err))
		return -1;
	if (!mkdtemp(path))
		return error_errno(err, ERROR_SYSTEM, "cannot make %s", path);
	bool failed = make_run(path, n_commands, err) || analyse_run(path, n_commands, seconds, err);
	if (!folder_each(path, remove_entry, NULL, &later))
		rmdir(path);
	if (failed)
		return -1;
	getrusage(RUSAGE_SELF, &usage);
	*peak_mib = (double)usage.ru_maxrss / KIB;
	printf("%8llu commands: %5.2f s of CPU, %3.0f MiB\n", (unsigned long long)n_commands, *seconds,
	       *peak_mib);
	return 0;
}

int main(void)
{
	double small_seconds, large_seconds, peak_mib;
	struct error err;

	if (measure(SMALL_COMMANDS, &small_seconds, &peak_mib, &err) ||
	    measure(LARGE_COMMANDS, &large_seconds, &peak_mib, &err)) {
		fprintf(stderr, "%s\n", err.text);
		return EXIT_FAILURE;
	}
	printf("ten times the commands take %.1f times as long (targets: %.0f s, %.0f MiB)\n",
	       large_seconds / small_seconds, MOST_SECONDS, MOST_MIB);
	return EXIT_SUCCESS;
}
