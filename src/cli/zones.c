#include "cli/command.h"

const struct cli_command zones_command = {
    .name = "zones",
    .operands = "DRIVE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "bandwidth across the surface",
    .description = "Samples the sequential rate from the outer edge to the hub, in under three "
                   "minutes, and measures dips again before it reports them. It only reads, unless "
                   "--write is given. --zone-size 256M --zone-skip 2G --block 64K --depth 2 is "
                   "fio's disk-zone-profile.",
    .example = "sgsmr zones sim:WD6000HLHX",
    .takes = TAKES_MEASURING,
    .probe = &zones_probe,
    .run = cli_measure,
};
