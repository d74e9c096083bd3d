/* SMART data and thresholds. */
#include "fuzz/harness/answers.h"
#include "fuzz/harness/product.h"
#include "proto/ata_codes.h"

static bool filter(const struct answer_head *head)
{
	return answers_ata(head, ATA_CMD_SMART) && !answers_ata_log(head);
}

static void use(struct drive *drive)
{
	assess_and_show(drive, true);
}

static bool run(struct input input)
{
	return answers_run(input, filter, use);
}

static void make_seeds(seed_fn *give)
{
	answers_make_seeds(filter, give);
}

FUZZ_TARGET("smart", run, make_seeds, 30);
