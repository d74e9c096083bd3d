/* IDENTIFY DEVICE data. */
#include "fuzz/harness/answers.h"
#include "fuzz/harness/product.h"
#include "proto/ata_codes.h"

static bool filter(const struct answer_head *head)
{
	return answers_ata(head, ATA_CMD_IDENTIFY);
}

static void use(struct drive *drive)
{
	identify_and_show(drive);
	assess_and_show(drive, false);
	anonymize(drive);
}

static bool run(struct input input)
{
	return answers_run(input, filter, use);
}

static void make_seeds(seed_fn *give)
{
	answers_make_seeds(filter, give);
}

FUZZ_TARGET("identify", run, make_seeds, 30);
