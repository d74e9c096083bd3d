/* An unfinished run folder, whose stored settings and state steer a probe again. */
#include "fuzz/harness/files.h"
#include "fuzz/harness/product.h"

#define CMR "sim:cmr,capacity=512M,transfer=8M,bad=70000,slow=300000,corrupt=9"
#define SMR "sim:ST8000AS0002,capacity=64G,transfer=64M,cache=128M"
#define N_RESUMED_UPDATES 40

static const struct simulated_run runs[] = {
    {CMR, "surface", "write", "run", 3},
    {CMR, "surface", "write", "run", 14},
    {CMR, "surface", "sample=8 max-errors=9 min-rate=1M", "run", 4},
    {SMR, "recover", "chunk=8M", "run", 120},
    {SMR, "recover", "wait time=1h", "run", 12},
};

/* The first byte chooses the drive and the probe. */
static bool run(struct input input)
{
	struct simulated_run resumed = runs[input_choose(&input, COUNT_OF(runs))];
	struct node result = result_new();

	files_unpack(input, "run");
	resumed.settings = NULL;
	resumed.n_updates = N_RESUMED_UPDATES;
	bool accepted = worked(measure_simulated(resumed, result)) || failure.kind == ERROR_INTERRUPTED;
	if (accepted)
		show(result);
	result_free(result);
	return accepted;
}

static void make_seeds(seed_fn *give)
{
	for (size_t i = 0; i < COUNT_OF(runs); i++) {
		struct node result = result_new();
		files_remove("run");
		require(measure_simulated(runs[i], result) && failure.kind == ERROR_INTERRUPTED,
		        "run %zu was not interrupted", i);
		result_free(result);
		seed_begin();
		seed_add(&(uint8_t){i}, 1);
		seed_add_folder("run");
		give(seed_made());
	}
}

FUZZ_TARGET("resume", run, make_seeds, 20);
