/* A profile: read, held against runs, compared and shown. */
#include "profile/profile.h"

#include "base/embedded.h"
#include "base/text.h"
#include "fuzz/harness/files.h"
#include "fuzz/harness/product.h"
#include "profile/compare.h"
#include "profile/library.h"

#define DRIVE "sim:ST8000AS0002,capacity=64G,transfer=64M,cache=1G,period=6"

/* Made when first wanted, and kept. */
static struct node measured(void)
{
	static const struct simulated_run runs[] = {
	    {DRIVE, "cachemap", "total=2G"},
	    {DRIVE, "iops", "runtime=0.2"},
	    {DRIVE, "zones", "zone-size=64M zone-skip=2G"},
	};
	static struct node side;

	if (!side.tree) {
		side = result_new();
		for (size_t i = 0; i < COUNT_OF(runs); i++)
			must(measure_simulated(runs[i], node_object(node_array(side, "results"), NULL)));
	}
	return side;
}

static void use(struct node work)
{
	struct node profile = node_get(work, "profile");

	profile_matches(profile, "ST8000AS0002-1NA17Z", "AR17");
	node_each (run, node_get(measured(), "results"))
		check_and_show(profile, run.value);
	worked(compare_sides(work, measured(), node_object(work, "comparison"), &failure));
	profile_add_texts(profile);
	node_set_text(profile, "kind", "profile-show");
	show(profile);
}

static bool run(struct input input)
{
	struct node work = result_new();

	files_write("profile.ini", input);
	bool accepted = worked(profile_load("profile.ini", node_object(work, "profile"), &failure));
	if (accepted)
		use(work);
	result_free(work);
	return accepted;
}

static void make_seeds(seed_fn *give)
{
	for (const struct embedded_file *file = embedded_files; file->path; file++)
		if (text_ends_with(file->path, ".ini") && !text_starts_with(file->path, "profiles/plans/"))
			give((struct input){(const uint8_t *)file->bytes, file->length});
}

FUZZ_TARGET("profile", run, make_seeds, 45);
