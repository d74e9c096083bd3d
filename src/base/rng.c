#include "base/rng.h"

#include <math.h>

struct rng rng_seeded(uint64_t seed, uint64_t stream)
{
	return (struct rng){rng_mix(rng_mix(seed + 1) + stream)};
}

uint64_t rng_below(struct rng *rng, uint64_t bound)
{
	/* The bias is bound / 2^64: nothing at the size of a drive. */
	return bound ? rng_next(rng) % bound : 0;
}

double rng_uniform(struct rng *rng)
{
	return (double)(rng_next(rng) >> 11) * 0x1p-53;
}

double rng_normal(struct rng *rng)
{
	double radius = sqrt(-2 * log(1 - rng_uniform(rng)));

	return radius * cos(2 * M_PI * rng_uniform(rng));
}

/* A Feistel network permutes a power of four; walking its cycle brings the value into range. */
uint64_t rng_permuted(uint64_t index, uint64_t count, uint64_t seed)
{
	if (count < 2)
		return 0;
	unsigned half_bits = (unsigned)(65 - __builtin_clzll(count - 1)) / 2;
	uint64_t mask = (UINT64_C(1) << half_bits) - 1, key = rng_mix(seed + 1);

	index %= count;
	do {
		uint64_t left = index >> half_bits, right = index & mask;
		for (uint64_t round = 0; round < 4; round++) {
			uint64_t next = left ^ (rng_mix(key + (round << 32) + right) & mask);
			left = right;
			right = next;
		}
		index = left << half_bits | right;
	} while (index >= count);
	return index;
}
