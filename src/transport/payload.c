#include "transport/payload.h"

#include <endian.h>
#include <string.h>

#include "base/macros.h"
#include "base/rng.h"

#define WORD_BYTES sizeof(uint64_t)
#define STAMP_BYTES (2 * WORD_BYTES)

static struct rng block_stream(uint64_t seed, uint64_t lba)
{
	return (struct rng){rng_mix(rng_mix(seed) ^ lba)};
}

/* Little-endian, so that one host can verify what another wrote. */
static void stamp_block(uint64_t seed, uint64_t lba, uint8_t *block, size_t length)
{
	const uint64_t stamp[] = {htole64(lba), htole64(seed)};
	struct rng rng = block_stream(seed, lba);
	size_t at = MIN(length, STAMP_BYTES);
	uint64_t word;

	memcpy(block, stamp, at);
	for (; at + WORD_BYTES <= length; at += WORD_BYTES) {
		word = htole64(rng_next(&rng));
		memcpy(block + at, &word, WORD_BYTES);
	}
	word = htole64(rng_next(&rng));
	memcpy(block + at, &word, length - at);
}

static bool is_stamped(uint64_t seed, uint64_t lba, const uint8_t *block, size_t length)
{
	const uint64_t stamp[] = {htole64(lba), htole64(seed)};
	struct rng rng = block_stream(seed, lba);
	size_t at = MIN(length, STAMP_BYTES);
	uint64_t word, difference = 0;

	if (memcmp(block, stamp, at) != 0)
		return false;
	for (; at + WORD_BYTES <= length; at += WORD_BYTES) {
		memcpy(&word, block + at, WORD_BYTES);
		difference |= word ^ htole64(rng_next(&rng));
	}
	word = htole64(rng_next(&rng));
	return !difference && memcmp(block + at, &word, length - at) == 0;
}

static bool is_zero(const uint8_t *block, size_t length)
{
	return !block[0] && memcmp(block, block + 1, length - 1) == 0;
}

void payload_expand(const struct payload *payload, void *bytes, size_t length)
{
	uint64_t lba = payload->lba;

	if (payload->pattern != PAYLOAD_STAMPED || !payload->block_bytes) {
		memset(bytes, 0, length);
		return;
	}
	for (size_t at = 0; at < length; at += payload->block_bytes)
		stamp_block(payload->seed, lba++, (uint8_t *)bytes + at,
		            MIN(length - at, payload->block_bytes));
}

static void note_first(struct payload_mismatch *mismatch, uint64_t seed, uint64_t lba,
                       const uint8_t *block, size_t length)
{
	uint64_t address;

	mismatch->first_lba = lba;
	if (length <= STAMP_BYTES)
		return;
	memcpy(&address, block, sizeof address);
	mismatch->misplaced = is_stamped(seed, le64toh(address), block, length);
	mismatch->stamped_lba = mismatch->misplaced ? le64toh(address) : 0;
}

struct payload_mismatch payload_compare(const struct payload *payload, const void *bytes,
                                        size_t length)
{
	struct payload_mismatch mismatch = {0};
	uint64_t lba = payload->lba;

	if (payload->pattern == PAYLOAD_NONE || !payload->block_bytes)
		return mismatch;
	for (size_t at = 0; at < length; at += payload->block_bytes, lba++) {
		const uint8_t *block = (const uint8_t *)bytes + at;
		size_t block_length = MIN(length - at, payload->block_bytes);
		bool matches = payload->pattern == PAYLOAD_ZERO
		                   ? is_zero(block, block_length)
		                   : is_stamped(payload->seed, lba, block, block_length);
		if (!matches && !mismatch.n_blocks++)
			note_first(&mismatch, payload->seed, lba, block, block_length);
	}
	return mismatch;
}
