#include "cli/command.h"

const struct cli_command recover_command = {
    .name = "recover",
    .operands = "DRIVE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "how long it must idle, band size, where the cache lies",
    .description = "Fills the cache, then leaves the drive idle and looks now and then how much "
                   "of it is clean. On an SMR drive this takes many hours; --resume goes on after "
                   "an interruption. --wait fills nothing and returns once the drive is clean. "
                   "Both WRITE to the drive.",
    .example = "sgsmr recover sim:ST8000AS0002\nsgsmr recover sim:ST8000AS0002,dirty=0.5 --wait",
    .takes = TAKES_MEASURING | TAKES_RESUME,
    .probe = &recover_probe,
    .run = cli_measure,
};
