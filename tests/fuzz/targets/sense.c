/* Status, sense data and the ATA registers in them, as the answer to any command. */
#include "fuzz/harness/answers.h"
#include "fuzz/harness/product.h"
#include "proto/sat.h"

static bool filter(const struct answer_head *head)
{
	return head->flags & ANSWER_IS_STATUS;
}

static void use(struct drive *drive)
{
	identify_and_show(drive);
	assess_and_show(drive, true);
}

/* The drive layer keeps sense in a fixed buffer, where ASan would miss a read past the end. */
static void decode_tail(struct input input)
{
	struct sense sense;

	for (size_t length = 0; length <= MIN(input.length, sizeof(struct reply)); length++)
		sense_decode(input.bytes + input.length - length, length, &sense);
}

static bool run(struct input input)
{
	decode_tail(input);
	return answers_run(input, filter, use);
}

static void make_seeds(seed_fn *give)
{
	answers_make_seeds(filter, give);
}

FUZZ_TARGET("sense", run, make_seeds, 30);
