/* Seeded random numbers: one seed gives one sequence on every host. */
#pragma once

#include <stdint.h>

struct rng {
	uint64_t state;
};

/* Scatters the bits of a number, one to one (the SplitMix64 finaliser). */
static inline uint64_t rng_mix(uint64_t x)
{
	x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
	return x ^ x >> 31;
}

static inline uint64_t rng_next(struct rng *rng)
{
	return rng_mix(rng->state += UINT64_C(0x9e3779b97f4a7c15));
}

/* Each `stream` of a seed is an unrelated sequence. */
struct rng rng_seeded(uint64_t seed, uint64_t stream);
uint64_t rng_below(struct rng *rng, uint64_t bound); /* 0 for a bound of 0 */
double rng_uniform(struct rng *rng);                 /* in [0, 1) */
double rng_normal(struct rng *rng);

/* Element `index` of a random order of 0..count-1: no repeats, and no memory. */
uint64_t rng_permuted(uint64_t index, uint64_t count, uint64_t seed);
