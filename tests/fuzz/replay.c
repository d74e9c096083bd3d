/* The fuzz targets without libFuzzer: their seeds, kept findings, and seeded mutations of both. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "fuzz/harness/files.h"
#include "fuzz/harness/mutate.h"

#define MOST_INPUTS 128
#define LAST_INPUT "last-input"

static struct input inputs[MOST_INPUTS];
static size_t n_inputs;

static struct input copy_of(struct input input)
{
	/* Of the exact size, so that ASan sees a read past the end. */
	void *bytes = malloc(MAX(input.length, 1));

	require(bytes, "out of memory");
	return (struct input){memcpy(bytes, input.bytes, input.length), input.length};
}

static void keep(struct input input)
{
	require(n_inputs < MOST_INPUTS, "too many inputs");
	inputs[n_inputs++] = copy_of(input);
}

static int keep_file(void *context, const char *path, struct error *err)
{
	(void)context, (void)err;
	seed_begin();
	seed_add_content(path);
	keep(seed_made());
	return 0;
}

/* A crash leaves the scratch folder behind, and the input in it. */
static bool try_input(const struct fuzz_target *target, struct input input)
{
	struct input exact = copy_of(input);

	files_write(LAST_INPUT, exact);
	bool accepted = fuzz_run(target, exact);
	free((void *)exact.bytes);
	return accepted;
}

static void replay(const struct fuzz_target *target, const char *findings)
{
	static uint8_t bytes[FUZZ_LONGEST_INPUT];
	size_t n_seeds = n_inputs;
	unsigned n_accepted = 0;
	char folder[PATH_MAX];

	require(getcwd(folder, sizeof folder), "no scratch folder");
	fprintf(stderr, "An input that fails stays in %s/" LAST_INPUT "\n", folder);
	if (path_is_folder(findings))
		must(folder_each(findings, keep_file, NULL, &failure));
	for (size_t i = 0; i < n_inputs; i++)
		require(try_input(target, inputs[i]) || i >= n_seeds, "seed %zu is refused: %s", i,
		        failure.text);
	for (unsigned i = 0; i < target->n_replayed; i++) {
		struct rng rng = rng_seeded(i, 0);
		struct input from = inputs[i % n_inputs];
		memcpy(bytes, from.bytes, from.length);
		size_t length = mutate(bytes, from.length, sizeof bytes, &rng);
		n_accepted += try_input(target, (struct input){bytes, length});
	}
	printf("%s: %zu seeds, %zu findings, %u mutations, of which %u were accepted\n", target->name,
	       n_seeds, n_inputs - n_seeds, target->n_replayed, n_accepted);
	require(n_accepted, "no mutation got past the parser");
}

static void write_seeds(const char *folder)
{
	char path[PATH_MAX];

	must(folder_make(folder, &failure));
	for (size_t i = 0; i < n_inputs; i++) {
		text_format(path, sizeof path, "%s/seed-%zu", folder, i);
		files_write(path, inputs[i]);
	}
}

int main(int argc, char **argv)
{
	bool wants_seeds = argc == 4 && text_equal(argv[2], "--seeds");

	if ((argc != 3 && !wants_seeds) || argv[argc - 1][0] != '/') {
		fputs("usage: replay TARGET /FINDINGS | replay TARGET --seeds /FOLDER\n", stderr);
		return ERROR_USAGE;
	}
	const struct fuzz_target *target = fuzz_find(argv[1]);
	fuzz_start();
	target->make_seeds(keep);
	require(n_inputs, "no seeds");
	if (wants_seeds)
		write_seeds(argv[3]);
	else
		replay(target, argv[2]);
	return EXIT_SUCCESS;
}
