#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/rng.h"
#include "support/sim_rig.h"

#define SMALL "host-aware,capacity=1G,entries=200"

static void use(struct transport *drive)
{
	char literal[512] = "a partition table";
	struct command write = rig_writing(1, 1);

	write.data = literal;
	rig_run(drive, write);
	for (uint64_t i = 1; i <= 40; i++) {
		rig_write(drive, i * 50000, 64);
		rig_flush(drive);
	}
}

static bool holds(struct transport *drive, uint64_t lba)
{
	return !rig_run(drive, rig_reading(lba, 64)).mismatch.n_blocks;
}

TEST(a_drive_carries_on_where_it_was_closed)
{
	const char *path = scratch_file("kept", "", 0);
	struct transport *drive = rig_open(SMALL ",dirty=0.5,state=%s", path);
	struct command read = rig_reading(1, 1);
	char block[512];

	use(drive);
	struct sim_truth before = sim_truth(drive);
	double now = rig_now(drive);
	rig_close(drive);
	drive = rig_open(SMALL ",dirty=0.5,state=%s", path);
	struct sim_truth after = sim_truth(drive);
	assert_true(rig_now(drive) == now);
	assert_int_equal(after.used_bytes, before.used_bytes);
	assert_int_equal(after.used_entries, before.used_entries);
	assert_int_equal(after.used_slots, before.used_slots);
	assert_near(after.seconds_until_clean, before.seconds_until_clean, 1e-6);
	assert_true(holds(drive, 2000000));
	assert_false(holds(drive, 2000001));
	read.data = block;
	rig_run(drive, read);
	assert_string_equal(block, "a partition table");
	rig_close(drive);
}

TEST(what_was_flushed_is_in_the_file_without_a_close)
{
	const char *path = scratch_path("flushed");
	struct transport *drive = rig_open("cmr,capacity=1G,state=%s", path);

	use(drive);
	rig_write(drive, 0, BLOCKS(100 * MIB));
	rig_flush(drive);
	rig_write(drive, BLOCKS(100 * MIB), 64);
	rig_flush(drive);
	struct transport *heir = rig_open("cmr,capacity=1G,state=%s", path);
	assert_true(holds(heir, BLOCKS(100 * MIB)));
	rig_close(heir);
	rig_close(drive);
}

TEST(a_file_that_cannot_be_written_fails_the_drive)
{
	struct transport *drive;
	char spec[PATH_MAX];
	const char *path = scratch_path("folder/state");

	text_format(spec, sizeof spec, "cmr,state=%s", path);
	assert_error(sim_open(spec, &drive, &failure), ERROR_SYSTEM, "cannot write");
	assert_ok(folder_make(scratch_path("folder"), &failure));
	drive = rig_open("%s", spec);
	assert_int_equal(unlink(path) + rmdir(scratch_path("folder")), 0);
	rig_write(drive, 0, 8);
	assert_int_not_equal(rig_outcome(rig_run(drive, (struct command){cdb_synchronize_cache16()})),
	                     OUTCOME_GOOD);
	rig_close(drive);
}

static char *saved_bytes(size_t *length)
{
	const char *path = scratch_file("source", "", 0);
	struct transport *drive = rig_open(SMALL ",state=%s", path);
	char *bytes;

	use(drive);
	rig_close(drive);
	assert_ok(file_read(path, MIB, &bytes, length, &failure));
	return bytes;
}

static int open_bytes(const char *keys, const char *bytes, size_t length)
{
	struct transport *drive;
	char spec[PATH_MAX];

	text_format(spec, sizeof spec, SMALL ",%s,state=%s", keys, scratch_file("try", bytes, length));
	if (sim_open(spec, &drive, &failure))
		return -1;
	for (uint64_t lba = 0; lba < BLOCKS(GIB) - 64; lba += 50000) {
		rig_run(drive, rig_reading(lba, 64));
		rig_run(drive, rig_writing(lba, 64));
	}
	rig_idle(drive, 1e5);
	sim_truth(drive);
	rig_close(drive);
	return 0;
}

TEST(a_foreign_or_damaged_file_is_refused_and_left_alone)
{
	size_t length;
	char *bytes = saved_bytes(&length);
	struct stat status;

	assert_error(open_bytes("", "my notes", 8), ERROR_USAGE, "not the state");
	assert_int_equal(stat(scratch_path("try"), &status), 0);
	assert_int_equal(status.st_size, 8);
	assert_error(open_bytes("capacity=2G", bytes, length), ERROR_USAGE, "another model, capacity");
	assert_error(open_bytes("slots=8", bytes, length), ERROR_USAGE, "more slots");
	assert_error(open_bytes("", bytes, 100), ERROR_USAGE, "cut short");
	assert_error(open_bytes("", bytes, length - 1), ERROR_USAGE, "checksum");
	*(strchr(bytes, '}') - 1) = '2';
	assert_error(open_bytes("", bytes, length), ERROR_USAGE, "newer format");
	free(bytes);
}

TEST(damage_under_a_good_checksum_does_no_harm)
{
	size_t length;
	char *original = saved_bytes(&length), *bytes = test_malloc(length);
	struct rng rng = rng_seeded(1, 0);
	int n_refused = 0;

	for (int i = 0; i < 90; i++) {
		memcpy(bytes, original, length);
		for (int n = 0; n < 2; n++)
			bytes[rng_below(&rng, i % 3 ? length : 220)] = (char)rng_next(&rng);
		uint32_t checksum = (uint32_t)crc32_z(0, (uint8_t *)bytes, length - sizeof checksum);
		memcpy(bytes + length - sizeof checksum, &checksum, sizeof checksum);
		n_refused += open_bytes("", bytes, length) != 0;
	}
	assert_in_range(n_refused, 20, 85);
	free(original);
	test_free(bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(a_drive_carries_on_where_it_was_closed),
	    cmocka_unit_test(what_was_flushed_is_in_the_file_without_a_close),
	    cmocka_unit_test(a_file_that_cannot_be_written_fails_the_drive),
	    cmocka_unit_test(a_foreign_or_damaged_file_is_refused_and_left_alone),
	    cmocka_unit_test(damage_under_a_good_checksum_does_no_harm),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
