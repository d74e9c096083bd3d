#include "cli/command.h"

const struct cli_command detect_command = {
    .name = "detect",
    .operands = "DRIVE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "SMR or not: from hints, or by measurement on a drive that may be erased",
    .description =
        "Without --destroy it writes nothing, and shows what the drive declares, what "
        "the model list says and what reads alone can show. With --destroy SERIAL it "
        "ERASES the drive and measures, usually in about two minutes: where flushed "
        "writes go, whether they stall at a period, whether rewritten data reads slowly, "
        "and, while doubt remains, what small writes do once the drive's map is full.",
    .example = "sgsmr detect sim:ST8000AS0002\nsgsmr detect sim:ST8000AS0002 --destroy SIM0001",
    .takes = TAKES_MEASURING,
    .probe = &detect_probe,
    .run = cli_measure,
};
