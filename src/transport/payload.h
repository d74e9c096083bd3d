/* A description of the data in a READ or WRITE, from which its bytes follow. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum payload_pattern {
	PAYLOAD_NONE, /* a read whose data nobody looks at */
	PAYLOAD_ZERO,
	PAYLOAD_STAMPED, /* incompressible; each block starts with its address and the seed */
};

/* A block's bytes depend on pattern, seed and its own address alone. */
struct payload {
	enum payload_pattern pattern;
	uint64_t seed;
	uint64_t lba;
	uint32_t block_bytes;
};

/* How the data read differs from the payload. All zero when it matches. */
struct payload_mismatch {
	uint32_t n_blocks;
	uint64_t first_lba;
	bool misplaced;       /* the first wrong block is intact data of this seed, */
	uint64_t stamped_lba; /* written for this address */
};

void payload_expand(const struct payload *payload, void *bytes, size_t length);
struct payload_mismatch payload_compare(const struct payload *payload, const void *bytes,
                                        size_t length);
