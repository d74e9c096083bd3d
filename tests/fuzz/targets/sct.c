/* SCT status and the temperature history. */
#include "fuzz/harness/answers.h"
#include "fuzz/harness/product.h"

static bool filter(const struct answer_head *head)
{
	return answers_sct(head);
}

static void use(struct drive *drive)
{
	assess_and_show(drive, false);
}

static bool run(struct input input)
{
	return answers_run(input, filter, use);
}

static void make_seeds(seed_fn *give)
{
	answers_make_seeds(filter, give);
}

FUZZ_TARGET("sct", run, make_seeds, 30);
