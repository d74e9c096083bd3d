#include "cli/command.h"

const struct cli_command iops_command = {
    .name = "iops",
    .operands = "DRIVE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "IOPS and latency by queue depth and block size; rotation and seek",
    .description = "Times random reads over the whole drive at each depth and block size, until "
                   "each figure is steady, and takes rotation speed and the seek curve from "
                   "timings alone. It only reads, unless --write is given.",
    .example = "sgsmr iops sim:WD6000HLHX --depth 1,8,32 --block 4K",
    .takes = TAKES_MEASURING,
    .probe = &iops_probe,
    .run = cli_measure,
};
