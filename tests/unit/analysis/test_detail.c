#include <math.h>

#include "analysis/detail.h"
#include "result/finding.h"
#include "support/unit.h"

enum { N_CHUNKS = 30000, CLIFF = 24000, PERIOD = 240, FIRST_STALL = 100, MISSED_STALL = 50 };

/* Chunks of 1 MB at 100 MB/s, a stall of 0.3 s in each period but one, then 10 MB/s. */
static struct tree *detail_of_run(double ema_alpha, bool has_cliff)
{
	struct record record;
	struct tree *tree;
	unsigned phase;
	uint64_t now_ns = 0;

	assert_ok(record_init(&record, &failure));
	assert_ok(trace_add_phase(&record.trace, "fill", &phase, &failure));
	record.trace.block_bytes = 1;
	for (uint32_t i = 0; i < (has_cliff ? N_CHUNKS : CLIFF); i++) {
		bool stalls = i % PERIOD == FIRST_STALL && i / PERIOD != MISSED_STALL;
		uint64_t done_ns = now_ns + (i >= CLIFF ? 100 : stalls ? 300 : 10) * NS_PER_MS;
		struct sample sample = {now_ns,         done_ns,    .phase = phase,
		                        .op = OP_WRITE, .chunk = i, .n_blocks = 1000000};
		assert_ok(trace_append(&record.trace, &sample, &failure));
		now_ns = done_ns;
	}
	assert_ok(tree_new(&tree, &failure));
	struct node result = tree_root(tree);
	finding_set_real(finding_add(result, "cache_bytes",
	                             has_cliff ? FINDING_MEASURED : FINDING_AT_LEAST, "given"),
	                 CLIFF * 1e6, 0, 0);
	finding_set_real(finding_add(result, "journal_period", FINDING_MEASURED, "given"), PERIOD, 0,
	                 0);
	struct node first_stall = node_object(node_array(result, "stalls"), NULL);
	node_set_int(first_stall, "chunk", FIRST_STALL);
	node_set_real(first_stall, "seconds", 0.3);
	struct evidence evidence = record_evidence(&record);
	assert_ok(detail_add(&evidence, ema_alpha, result, &failure));
	record_cleanup(&record);
	return tree;
}

/* The x of the point whose y the cursor is on; NAN while it is on an x. */
static double x_of(struct node_cursor number)
{
	return number.index % 2 ? node_real(node_at(number.parent, number.index - 1), NULL, NAN) : NAN;
}

/* Where the smoothed rate last stands above the middle between the two rates. */
static double last_fast_bytes(struct tree *tree)
{
	double bytes = NAN;

	node_each (row, node_get(tree_root(tree), "detail.by_bytes.smooth"))
		if (row.index % 2 && node_real(row.value, NULL, 0) > 55e6)
			bytes = x_of(row);
	return bytes;
}

TEST(the_default_smoothing_has_no_lag_and_the_classic_one_has)
{
	struct tree *centred = detail_of_run(0, true), *classic = detail_of_run(0.001, true);

	node_each (row, node_get(tree_root(centred), "detail.by_bytes.smooth")) {
		bool before = x_of(row) < CLIFF * 1e6;
		if (row.index % 2)
			assert_near(node_real(row.value, NULL, NAN), before ? 90e6 : 10e6,
			            before ? 0.06 : 1e-6);
	}
	/* An average of weight 0.001 takes ln 2 / 0.001 chunks to go half way. */
	assert_near(last_fast_bytes(classic) - CLIFF * 1e6, 693e6, 0.15);
	tree_free(centred);
	tree_free(classic);
}

TEST(only_stalls_that_came_are_marked_and_thinning_keeps_them)
{
	struct tree *tree = detail_of_run(0, true);
	struct node detail = node_get(tree_root(tree), "detail");
	size_t dips = 0;

	assert_int_equal(node_count(node_get(detail, "stalls")), CLIFF / PERIOD - 1);
	node_each (stall, node_get(detail, "stalls"))
		assert_int_equal((uint64_t)(node_real(stall.value, "bytes", 0) / 1e6) % PERIOD,
		                 FIRST_STALL);
	assert_in_range(node_count(node_get(detail, "by_bytes.raw")) / 2, 700, 1500);
	node_each (row, node_get(detail, "by_bytes.raw"))
		dips += row.index % 2 && node_real(row.value, NULL, NAN) < 4e6;
	assert_int_equal(dips, CLIFF / PERIOD - 1);
	assert_int_equal(node_count(node_get(detail, "close_up.stalls")), 6);
	tree_free(tree);
}

TEST(latency_is_split_at_the_cliff_where_there_is_one)
{
	struct tree *tree = detail_of_run(0, true);
	struct node latency = node_get(tree_root(tree), "detail.latency");
	struct node bin = node_at(node_get(latency, "after.bins"), 0);

	assert_int_equal(node_uint(latency, "before.chunks", 0), CLIFF);
	assert_int_equal(node_uint(latency, "after.chunks", 0), N_CHUNKS - CLIFF);
	assert_near(node_real(bin, "share", 0), 1, 1e-9);
	assert_near(node_real(bin, "from_seconds", 0), 0.1, 0.15);
	tree_free(tree);
	tree = detail_of_run(0, false);
	assert_int_equal(node_uint(tree_root(tree), "detail.latency.before.chunks", 0), CLIFF);
	assert_false(node_has(tree_root(tree), "detail.latency.after"));
	tree_free(tree);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(the_default_smoothing_has_no_lag_and_the_classic_one_has),
	    cmocka_unit_test(only_stalls_that_came_are_marked_and_thinning_keeps_them),
	    cmocka_unit_test(latency_is_split_at_the_cliff_where_there_is_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
