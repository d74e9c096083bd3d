#include <fcntl.h>
#include <unistd.h>

#include "host/signatures.h"
#include "support/unit.h"
#include "transport/payload.h"

#define IMAGE_BYTES (80 * MIB)

static int open_image(const char *name)
{
	int fd = open(scratch_file(name, "", 0), O_RDWR | O_CLOEXEC);

	assert_int_equal(ftruncate(fd, IMAGE_BYTES), 0);
	return fd;
}

static int erase_nothing(void *context, uint64_t offset, uint64_t bytes, struct error *err)
{
	(void)context, (void)err;
	assert_true(offset + bytes <= IMAGE_BYTES);
	return 0;
}

TEST(our_own_test_data_is_no_signature)
{
	static uint8_t bytes[MIB];
	int fd = open_image("stamped");
	struct remarks found;

	for (uint64_t seed = 0; seed < 20; seed++) {
		for (uint64_t offset = 0; offset < IMAGE_BYTES; offset += IMAGE_BYTES - MIB) {
			payload_expand(&(struct payload){PAYLOAD_STAMPED, seed, offset / 512, 512}, bytes, MIB);
			assert_int_equal(pwrite(fd, bytes, MIB, (off_t)offset), MIB);
		}
		assert_ok(signatures_find(fd, &found, &failure));
		assert_int_equal(found.count, 0);
	}
	close(fd);
}

TEST(a_wipe_that_does_not_take_is_an_error)
{
	int fd = open_image("stubborn");

	/* Its one partition runs far past the end of the disk. */
	assert_int_equal(pwrite(fd, "\0\0\0\0\x83\0\0\0\0\x08\0\0\0\0\0\x70", 16, 446), 16);
	assert_int_equal(pwrite(fd, "\x55\xaa", 2, 510), 2);
	assert_error(signatures_wipe(fd, &(struct eraser){erase_nothing}, &failure), ERROR_SYSTEM,
	             "still there after being erased: dos partition table");
	close(fd);
}

TEST(a_disk_that_cannot_be_read_is_not_taken_for_blank)
{
	struct remarks found;

	close(open_image("unreadable"));
	int fd = open(scratch_path("unreadable"), O_WRONLY | O_CLOEXEC);
	assert_ok(signatures_find(fd, &found, &failure));
	assert_int_equal(found.count, 1);
	assert_contains(found.items[0], "unreadable");
	close(fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(our_own_test_data_is_no_signature),
	    cmocka_unit_test(a_wipe_that_does_not_take_is_an_error),
	    cmocka_unit_test(a_disk_that_cannot_be_read_is_not_taken_for_blank),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
