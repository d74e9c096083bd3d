/* How fast one core makes stamped data and checks it, in bytes for each second of CPU time. */
#include <stdio.h>
#include <time.h>

#include "base/macros.h"
#include "transport/payload.h"

#define BLOCK_BYTES 512
#define ROUNDS 512

static double cpu_seconds(void)
{
	return (double)clock() / CLOCKS_PER_SEC;
}

int main(void)
{
	static uint8_t buffer[MIB];
	struct payload payload = {PAYLOAD_STAMPED, .seed = 1, .block_bytes = BLOCK_BYTES};
	uint64_t n_wrong = 0;
	double start = cpu_seconds();

	for (int i = 0; i < ROUNDS; i++) {
		payload.lba += sizeof buffer / BLOCK_BYTES;
		payload_expand(&payload, buffer, sizeof buffer);
	}
	double made = cpu_seconds();
	for (int i = 0; i < ROUNDS; i++)
		n_wrong += payload_compare(&payload, buffer, sizeof buffer).n_blocks;
	printf("{\"make_rate\": %.0f, \"check_rate\": %.0f}\n", ROUNDS * sizeof buffer / (made - start),
	       ROUNDS * sizeof buffer / (cpu_seconds() - made));
	return n_wrong != 0;
}
