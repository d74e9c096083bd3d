/* Conventional physics, as seen through timings. */
#include <stdlib.h>
#include <time.h>

#include "base/rng.h"
#include "support/sim_rig.h"

static double random_iops(const char *spec, unsigned depth)
{
	enum { N_READS = 4000 };
	struct transport *drive = rig_open("%s", spec);
	struct command commands[32];
	struct rng rng = rng_seeded(1, 0);
	uint64_t n_blocks = sim_truth(drive).n_blocks;

	for (unsigned i = 0; i < N_READS + depth; i++) {
		struct command *command = i < depth ? &commands[i] : drive->ops->reap(drive);
		if (i >= N_READS)
			continue;
		*command = rig_reading(rng_below(&rng, n_blocks), 1);
		drive->ops->submit(drive, command);
	}
	assert_null(drive->ops->reap(drive));
	double iops = (double)N_READS / rig_now(drive);
	rig_close(drive);
	return iops;
}

/* `share` is how far into the drive. */
static double read_rate(const char *spec, double share)
{
	struct transport *drive = rig_open("%s", spec);
	uint64_t last = sim_truth(drive).n_blocks - BLOCKS(40 * MIB),
	         lba = (uint64_t)(share * (double)last);

	rig_read(drive, lba, BLOCKS(8 * MIB));
	double rate = 32.0 * MIB / rig_read(drive, lba + BLOCKS(8 * MIB), BLOCKS(32 * MIB));
	rig_close(drive);
	return rate;
}

TEST(raptors_match_their_review)
{
	assert_near(random_iops("WD6000HLHX", 1), 130, 0.03);
	assert_near(random_iops("WD3000GLFS", 1), 130, 0.03);
	assert_between(random_iops("WD6000HLHX", 8), 200, 240);
	assert_between(read_rate("WD6000HLHX", 0), 140e6, 155e6);
	assert_between(read_rate("WD6000HLHX", 1), 90e6, 100e6);
	assert_near(read_rate("WD3000GLFS", 0), 110e6, 0.03);
}

TEST(rates_follow_their_keys)
{
	assert_near(read_rate("cmr,outer=700MB,inner=50MB", 0), 700e6, 0.01);
	assert_near(read_rate("cmr,outer=700MB,inner=50MB", 1), 50e6, 0.01);
	assert_near(read_rate("ST8000AS0002,inner=300MB", 1), 300e6, 0.01);
	assert_near(read_rate("cmr,speed=0.85", 0), 0.85 * 270e6, 0.01);
	assert_near(read_rate("cmr,link=40MB", 0.5), 40e6, 0.01);
	assert_near(read_rate("cmr,actuators=2", 0.499), 125e6, 0.01);
	assert_near(read_rate("cmr,actuators=2", 0.501), 270e6, 0.01);
	assert_near(read_rate("ssd", 1), read_rate("ssd", 0), 0.01);
}

TEST(the_same_block_comes_round_once_a_turn)
{
	struct transport *drive = rig_open("WD6000HLHX,rpm=15000");
	double seconds = 0;

	rig_read_platter(drive, 1000, 1);
	for (int i = 0; i < 100; i++)
		seconds += rig_read_platter(drive, 1000, 1);
	assert_near(60 / (seconds / 100), 15000, 0.001);
	rig_close(drive);
}

TEST(look_ahead_serves_the_next_block_and_only_that)
{
	struct transport *drive = rig_open("cmr");

	rig_read(drive, 1000000, 8);
	assert_true(rig_read(drive, 1000008, 8) < 0.2e-3);
	rig_idle(drive, 1);
	assert_true(rig_read(drive, 1000016, 8) < 0.2e-3);
	assert_true(rig_read(drive, 5000000000, 8) > 2e-3);
	rig_close(drive);
}

TEST(without_a_queue_depth_gains_nothing)
{
	assert_near(random_iops("cmr,queue=1", 16), random_iops("cmr", 1), 0.03);
	assert_true(random_iops("cmr", 32) > 1.1 * random_iops("cmr", 8));
	assert_true(random_iops("ssd", 32) > 4 * random_iops("ssd", 1));
	assert_true(random_iops("ssd", 1) > 10000);
}

TEST(scans_and_jitter_cost_time)
{
	double calm = random_iops("cmr", 1);

	assert_near(random_iops("cmr,scan=1s", 1), calm / 1.1, 0.03);
	assert_near(1 / random_iops("cmr,jitter=5ms", 1), 1 / calm + 5e-3, 0.03);
}

TEST(unwritten_space_reads_from_the_map)
{
	struct transport *drive = rig_open("smr-trim");

	assert_true(rig_read(drive, 4000000000, 8) < 0.3e-3);
	rig_write(drive, 4000000000, 8);
	rig_idle(drive, 60);
	rig_read_platter(drive, 4000000000, 8);
	assert_near(rig_read_platter(drive, 4000000000, 8), 60 / 5400.0, 0.02);
	rig_close(drive);
}

TEST(cached_writes_are_early_and_a_flush_pays_for_them)
{
	struct transport *drive = rig_open("cmr");
	double burst = rig_write(drive, 0, BLOCKS(32 * MIB));
	double all = burst + rig_write(drive, BLOCKS(32 * MIB), BLOCKS(2 * GIB)) + rig_flush(drive);

	assert_true(32.0 * MIB / burst > 450e6);
	assert_near((2.0 * GIB + 32 * MIB) / all, 270e6, 0.01);
	rig_close(drive);
}

TEST(flash_slows_when_its_fast_cache_is_full_and_recovers)
{
	struct transport *drive = rig_open("ssd,cache=1G");

	assert_near(GIB / rig_write(drive, 0, BLOCKS(GIB)), 510e6, 0.03);
	assert_near(GIB / rig_write(drive, 0, BLOCKS(GIB)), 83e6, 0.03);
	rig_flush(drive);
	rig_idle(drive, sim_truth(drive).seconds_until_clean);
	assert_near(GIB / rig_write(drive, 0, BLOCKS(GIB)), 510e6, 0.03);
	rig_close(drive);
}

TEST(drives_on_a_bus_share_it_only_while_both_are_busy)
{
	setenv("TMPDIR", scratch_path(""), 1);
	struct transport *a = rig_open("cmr,bus=x,link=100MB"), *b = rig_open("cmr,bus=x,link=100MB");
	double together = 0;

	assert_string_equal(a->shared_link, "sim:x");
	rig_read(b, 0, BLOCKS(64 * MIB));
	assert_near(64.0 * MIB / rig_read(a, 0, BLOCKS(64 * MIB)), 100e6, 0.05);
	for (uint64_t i = 64; i < 1024; i++) {
		rig_read(b, i * BLOCKS(MIB), BLOCKS(MIB));
		together += rig_read(a, i * BLOCKS(MIB), BLOCKS(MIB));
	}
	assert_near(960.0 * MIB / together, 50e6, 0.05);
	rig_close(b);
	assert_near(64.0 * MIB / rig_read(a, 0, BLOCKS(64 * MIB)), 100e6, 0.05);
	rig_close(a);
}

TEST(pace_holds_the_clock_back)
{
	struct timespec before, after;

	clock_gettime(CLOCK_MONOTONIC, &before);
	struct transport *drive = rig_open("cmr,pace=1000");
	rig_idle(drive, 50);
	clock_gettime(CLOCK_MONOTONIC, &after);
	assert_true((double)(after.tv_sec - before.tv_sec) + (after.tv_nsec - before.tv_nsec) / 1e9 >
	            0.045);
	assert_near(rig_now(drive), 50, 1e-9);
	rig_close(drive);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(raptors_match_their_review),
	    cmocka_unit_test(rates_follow_their_keys),
	    cmocka_unit_test(the_same_block_comes_round_once_a_turn),
	    cmocka_unit_test(look_ahead_serves_the_next_block_and_only_that),
	    cmocka_unit_test(without_a_queue_depth_gains_nothing),
	    cmocka_unit_test(scans_and_jitter_cost_time),
	    cmocka_unit_test(unwritten_space_reads_from_the_map),
	    cmocka_unit_test(cached_writes_are_early_and_a_flush_pays_for_them),
	    cmocka_unit_test(flash_slows_when_its_fast_cache_is_full_and_recovers),
	    cmocka_unit_test(drives_on_a_bus_share_it_only_while_both_are_busy),
	    cmocka_unit_test(pace_holds_the_clock_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
