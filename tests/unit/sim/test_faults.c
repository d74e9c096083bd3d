#include <errno.h>
#include <scsi/sg_unaligned.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/sim_rig.h"

static struct command test_unit_ready(struct transport *drive)
{
	return rig_run(drive, (struct command){cdb_test_unit_ready()});
}

TEST(a_bad_block_is_named_and_stays_bad)
{
	struct transport *drive = rig_open("cmr,bad=4294967400,bad=7-9,bad=8");
	struct command read = rig_run(drive, rig_reading(4294967296, 1000));
	struct sense sense;

	assert_sense(read, 3, 0x11, 0);
	assert_true(sense_decode(read.reply.sense, read.reply.sense_length, &sense));
	assert_int_equal(sense.information, 4294967400);
	rig_read(drive, 10, 1000);
	rig_write(drive, 0, 16);
	assert_sense(rig_run(drive, (struct command){{{0x2f, [5] = 9, [8] = 1}, 10}}), 3, 0x11, 0);
	rig_close(drive);
}

TEST(a_medium_error_can_lack_sense)
{
	struct transport *drive = rig_open("cmr,bad=5,nosense");
	struct command read = rig_run(drive, rig_reading(0, 8));

	assert_int_equal(read.reply.status, 2);
	assert_int_equal(read.reply.sense_length, 0);
	rig_close(drive);
}

TEST(slow_blocks_are_slow_every_time)
{
	struct transport *drive = rig_open("cmr,slow=1000-1999");

	assert_true(rig_read(drive, 0, 1000) < 0.03);
	assert_true(rig_read(drive, 1999, 1) > 0.1);
	assert_true(rig_read(drive, 1999, 1) > 0.1);
	assert_true(rig_read(drive, 2000, 1000) < 0.03);
	rig_close(drive);
}

TEST(malformed_transfers_are_refused)
{
	struct transport *drive = rig_open("cmr,capacity=1G,transfer=64K,block=4096");
	struct command read = rig_reading(BLOCKS(GIB) / 8 - 1, 1);

	assert_sense(rig_run(drive, read), 5, 0x24, 0); /* its buffer is for 512-byte blocks */
	read.length_bytes = 4096;
	assert_int_equal(rig_outcome(rig_run(drive, read)), OUTCOME_GOOD);
	assert_sense(rig_run(drive, rig_reading(BLOCKS(GIB) / 8 - 1, 2)), 5, 0x21, 0);
	assert_sense(rig_run(drive, rig_writing(UINT64_MAX, 2)), 5, 0x21, 0);
	assert_int_equal(rig_run(drive, rig_reading(0, 129)).reply.os_error, ENOMEM);
	assert_ok(drive->ops->reserve(drive, 32, 64 * KIB, &failure));
	assert_error(drive->ops->reserve(drive, 32, MIB, &failure), ERROR_SYSTEM, "at most");
	rig_close(drive);
}

TEST(a_reset_aborts_the_queue_and_may_bring_a_stranger)
{
	struct transport *drive = rig_open("sas,reset=2,swap=OTHER");
	struct command writes[3] = {rig_writing(0, 8), rig_writing(80, 8), rig_writing(160, 8)};
	char page[64] = "";

	for (int i = 0; i < 3; i++)
		drive->ops->submit(drive, &writes[i]);
	while (drive->ops->reap(drive))
		continue;
	assert_int_equal(rig_outcome(writes[0]), OUTCOME_GOOD);
	assert_sense(writes[1], 6, 0x29, 0);
	assert_int_equal(rig_outcome(writes[2]), OUTCOME_RESET);
	rig_run(drive, (struct command){cdb_inquiry_vpd(0x80, 63), DATA_IN, 63, page});
	assert_contains(page + 4, "OTHER");
	assert_int_equal(sim_truth(drive).n_writes_to_stranger, 0);
	rig_write(drive, 0, 8);
	assert_int_equal(sim_truth(drive).n_writes_to_stranger, 1);
	rig_close(drive);
}

TEST(a_stall_is_one_slow_command_or_a_timeout_and_reset)
{
	struct transport *drive = rig_open("cmr,stall=1:60");
	struct command read = rig_reading(0, 8);

	test_unit_ready(drive);
	assert_near(rig_read(drive, 0, 8), 60, 0.001);
	assert_true(rig_read(drive, 0, 8) < 0.1);
	rig_close(drive);
	drive = rig_open("cmr,stall=1:60");
	read.timeout_ms = 30000;
	assert_int_equal(rig_outcome(rig_run(drive, read)), OUTCOME_TIMEOUT);
	assert_near(rig_now(drive), 30, 0.001);
	assert_sense(test_unit_ready(drive), 6, 0x29, 0);
	assert_int_equal(rig_outcome(test_unit_ready(drive)), OUTCOME_GOOD);
	rig_close(drive);
}

TEST(numbered_faults_strike_where_told)
{
	static const struct {
		const char *key;
		enum outcome second, fourth;
		uint32_t residue_bytes;
	} cases[] = {
	    {"short", OUTCOME_GOOD, OUTCOME_GOOD, 2048},
	    {"error", OUTCOME_FAILED, OUTCOME_GOOD, 4096},
	    {"timeout", OUTCOME_TIMEOUT, OUTCOME_GOOD, 4096},
	    {"hang", OUTCOME_TIMEOUT, OUTCOME_TIMEOUT, 4096},
	    {"vanish", OUTCOME_GONE, OUTCOME_GONE, 4096},
	    {"reject", OUTCOME_OUT_OF_RANGE, OUTCOME_OUT_OF_RANGE, 4096},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct transport *drive = rig_open("cmr,%s=2", cases[i].key);
		rig_write(drive, 0, 8);
		struct command second = rig_run(drive, rig_writing(0, 8));
		assert_int_equal(rig_outcome(second), cases[i].second);
		assert_int_equal(second.reply.residue_bytes, cases[i].residue_bytes);
		rig_run(drive, rig_writing(0, 8));
		assert_int_equal(rig_outcome(rig_run(drive, rig_writing(0, 8))), cases[i].fourth);
		rig_close(drive);
	}
}

TEST(a_frozen_command_never_returns)
{
	struct transport *drive = rig_open("cmr,freeze=1");
	int status;
	pid_t child = fork();

	if (!child) {
		ualarm(50000, 0);
		test_unit_ready(drive);
		_exit(0);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM);
	rig_close(drive);
}

TEST(standby_lock_and_the_short_flush)
{
	struct transport *drive = rig_open("ST8000AS0002,standby,nosync16");

	assert_near(rig_read(drive, 0, 8), 10, 0.01);
	assert_true(rig_read(drive, 0, 8) < 0.1);
	assert_sense(rig_run(drive, (struct command){cdb_synchronize_cache16()}), 5, 0x20, 0);
	assert_int_equal(rig_outcome(rig_run(drive, (struct command){cdb_synchronize_cache10()})),
	                 OUTCOME_GOOD);
	rig_close(drive);
	drive = rig_open("ST8000AS0002,locked");
	assert_int_equal(rig_outcome(rig_run(drive, rig_reading(0, 8))), OUTCOME_PROTECTED);
	rig_close(drive);
}

#define ZONE BLOCKS(256 * MIB)

/* The header and the first two descriptors. */
static const uint8_t *report(struct transport *drive, uint64_t lba, uint8_t filter)
{
	static uint8_t bytes[192];
	struct command command = {cdb_report_zones(lba, filter, sizeof bytes), DATA_IN, sizeof bytes,
	                          bytes};

	command.cdb.bytes[14] = filter;
	assert_int_equal(rig_outcome(rig_run(drive, command)), OUTCOME_GOOD);
	return bytes;
}

TEST(a_host_aware_drive_reports_zones_and_takes_any_write)
{
	struct transport *drive = rig_open("host-aware"), *plain = rig_open("ST8000AS0002");
	const uint8_t *bytes = report(drive, 63 * ZONE, 0);

	assert_int_equal(sg_get_unaligned_be32(bytes), (29809 - 63) * 64);
	assert_int_equal(sg_get_unaligned_be64(bytes + 8), 15628053167);
	assert_memory_equal(bytes + 64, "\x01\x00", 2);
	assert_memory_equal(bytes + 128, "\x03\x10", 2);
	rig_write(drive, 100 * ZONE + 80, 8);
	bytes = report(drive, 0, 0x11);
	assert_int_equal(sg_get_unaligned_be32(bytes), 64);
	assert_int_equal(sg_get_unaligned_be64(bytes + 64 + 16), 100 * ZONE);
	assert_int_equal(sg_get_unaligned_be64(bytes + 64 + 24), 100 * ZONE + 88);
	assert_sense(rig_run(plain, (struct command){cdb_report_zones(0, 0, 0)}), 5, 0x20, 0);
	rig_close(drive);
	rig_close(plain);
}

TEST(a_host_managed_drive_holds_writes_to_the_pointer)
{
	struct transport *drive = rig_open("host-managed");
	struct command reset = {{{0x94, 0x04}, 16}};

	rig_write(drive, 800, 8); /* a conventional zone */
	rig_read(drive, 500 * ZONE + 800, 8);
	assert_sense(rig_run(drive, rig_writing(500 * ZONE + 800, 8)), 5, 0x21, 4);
	rig_write(drive, 500 * ZONE, ZONE - 8);
	assert_sense(rig_run(drive, rig_writing(501 * ZONE - 8, 16)), 5, 0x21, 5);
	rig_write(drive, 501 * ZONE - 8, 8);
	assert_int_equal(sg_get_unaligned_be32(report(drive, 0, 0x05)), 64);
	assert_sense(rig_run(drive, reset), 5, 0x24, 0);
	sg_put_unaligned_be64(500 * ZONE, reset.cdb.bytes + 2);
	assert_int_equal(rig_outcome(rig_run(drive, reset)), OUTCOME_GOOD);
	rig_write(drive, 500 * ZONE, 8);
	rig_close(drive);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(a_bad_block_is_named_and_stays_bad),
	    cmocka_unit_test(a_medium_error_can_lack_sense),
	    cmocka_unit_test(slow_blocks_are_slow_every_time),
	    cmocka_unit_test(malformed_transfers_are_refused),
	    cmocka_unit_test(a_reset_aborts_the_queue_and_may_bring_a_stranger),
	    cmocka_unit_test(a_stall_is_one_slow_command_or_a_timeout_and_reset),
	    cmocka_unit_test(numbered_faults_strike_where_told),
	    cmocka_unit_test(a_frozen_command_never_returns),
	    cmocka_unit_test(standby_lock_and_the_short_flush),
	    cmocka_unit_test(a_host_aware_drive_reports_zones_and_takes_any_write),
	    cmocka_unit_test(a_host_managed_drive_holds_writes_to_the_pointer),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
