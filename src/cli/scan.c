#include "api/scan.h"
#include "cli/command.h"

static int run(struct invocation *invocation, struct node result, struct error *err)
{
	(void)invocation;
	return scan_drives(&host_real_roots, result, err);
}

const struct cli_command scan_command = {
    .name = "scan",
    .operands = "",
    .summary = "list the drives here, what is using them, and which are known to be SMR",
    .description = "Lists each SATA, SAS and USB drive once, however many paths lead to it. It "
                   "writes nothing, wakes no sleeping drive and does not wait for a hung one. "
                   "Without root it shows what the kernel knows.",
    .example = "sudo sgsmr scan",
    .run = run,
};
