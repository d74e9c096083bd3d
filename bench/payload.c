/* How fast stamped data is made and checked on one core, beside memcpy in the same run. */
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/macros.h"
#include "transport/payload.h"

enum { ROUNDS = 4000 };

static uint8_t bytes[MIB], copy[MIB];

static double cpu_seconds(void)
{
	return (double)clock() / CLOCKS_PER_SEC;
}

static void show(const char *what, double start)
{
	printf("%-8s %5.1f GB/s\n", what, ROUNDS * sizeof bytes / (cpu_seconds() - start) / 1e9);
}

int main(void)
{
	struct payload payload = {PAYLOAD_STAMPED, .block_bytes = 512};
	unsigned n_wrong = 0;
	double start = cpu_seconds();

	for (int i = 0; i < ROUNDS; i++) {
		payload.lba += sizeof bytes / payload.block_bytes;
		payload_expand(&payload, bytes, sizeof bytes);
	}
	show("expand", start);
	start = cpu_seconds();
	for (int i = 0; i < ROUNDS; i++)
		n_wrong += payload_compare(&payload, bytes, sizeof bytes).n_blocks;
	show("compare", start);
	start = cpu_seconds();
	for (int i = 0; i < ROUNDS; i++) {
		memcpy(copy, bytes, sizeof bytes);
		n_wrong += payload_compare(&payload, copy, payload.block_bytes).n_blocks;
	}
	show("memcpy", start);
	return n_wrong != 0;
}
