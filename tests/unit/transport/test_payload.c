#include <zlib.h>

#include "base/rng.h"
#include "support/unit.h"
#include "transport/payload.h"

enum { N_BLOCKS = 16, LARGEST_BLOCK = 4096 };

static uint8_t bytes[N_BLOCKS * LARGEST_BLOCK];

TEST(any_flipped_bit_is_found_in_its_block)
{
	static const uint32_t sizes[] = {512, 520, 524, LARGEST_BLOCK};
	struct rng rng = rng_seeded(1, 0);

	for (int i = 0; i < 400; i++) {
		struct payload payload = {i % 5 ? PAYLOAD_STAMPED : PAYLOAD_ZERO, rng_next(&rng),
		                          rng_below(&rng, TIB), sizes[i % 4]};
		size_t length = (size_t)N_BLOCKS * payload.block_bytes;
		size_t at = i < 8 ? length - 1 : rng_below(&rng, length);
		payload_expand(&payload, bytes, length);
		assert_int_equal(payload_compare(&payload, bytes, length).n_blocks, 0);
		bytes[at] ^= 1 << i % 8;
		struct payload_mismatch mismatch = payload_compare(&payload, bytes, length);
		assert_int_equal(mismatch.n_blocks, 1);
		assert_int_equal(mismatch.first_lba, payload.lba + at / payload.block_bytes);
		assert_false(mismatch.misplaced);
	}
}

TEST(a_block_depends_on_its_address_and_seed_alone)
{
	struct payload payload = {PAYLOAD_STAMPED, 7, 100, 512};

	payload_expand(&payload, bytes, 2048);
	assert_memory_equal(bytes, "\x64\0\0\0\0\0\0\0\7\0\0\0\0\0\0\0", 16);
	payload.lba = 103;
	assert_int_equal(payload_compare(&payload, bytes + 1536, 512).n_blocks, 0);
	struct payload_mismatch moved = payload_compare(&payload, bytes, 1024);
	assert_true(moved.n_blocks == 2 && moved.misplaced && moved.stamped_lba == 100);
	payload.seed++;
	assert_false(payload_compare(&payload, bytes, 1024).misplaced);
}

TEST(stamped_data_does_not_compress)
{
	static uint8_t packed[2 * sizeof bytes];
	uLongf length = sizeof packed;

	payload_expand(&(struct payload){PAYLOAD_STAMPED, 0, 0, 512}, bytes, sizeof bytes);
	assert_int_equal(compress(packed, &length, bytes, sizeof bytes), Z_OK);
	assert_true(length > 0.96 * sizeof bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(any_flipped_bit_is_found_in_its_block),
	    cmocka_unit_test(a_block_depends_on_its_address_and_seed_alone),
	    cmocka_unit_test(stamped_data_does_not_compress),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
