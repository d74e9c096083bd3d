/* libFuzzer's entry points, for the target that $SGSMR_FUZZ_TARGET names. */
#include <stdlib.h>

#include "fuzz/harness/mutate.h"
#include "fuzz/harness/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t room);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	static const struct fuzz_target *target;

	if (!target) {
		target = fuzz_find(getenv("SGSMR_FUZZ_TARGET"));
		fuzz_start();
	}
	fuzz_run(target, (struct input){bytes, length});
	return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t room, unsigned seed)
{
	struct rng rng = rng_seeded(seed, 0);

	return length && rng_below(&rng, 2) ? mutate(bytes, length, room, &rng)
	                                    : LLVMFuzzerMutate(bytes, length, room);
}
