#include "cli/command.h"

const struct cli_command surface_command = {
    .name = "surface",
    .operands = "DRIVE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "bad, slow and corrupting regions",
    .description = "Reads every block, lists the unreadable ones by LBA, and reads slow places "
                   "again before it reports them. With --write it first writes stamped data, and "
                   "then also finds wrong and misplaced data, as on a drive of fake capacity. Exit "
                   "code 1 means that it found a defect.",
    .example = "sgsmr surface sim:WD3000GLFS,bad=123456789",
    .takes = TAKES_MEASURING | TAKES_RESUME,
    .probe = &surface_probe,
    .run = cli_measure,
};
