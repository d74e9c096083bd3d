/* Writes a profile's tree as INI text, and its figures as people read them. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "profile/profile.h"
#include "profile/range.h"

void profile_origin_text(char *out, size_t size, struct node figure)
{
	uint64_t n_units = node_uint(figure, "units", 0);

	text_copy(out, size, node_text(figure, "origin", "unknown"));
	if (n_units)
		text_append(out, size, ", %" PRIu64 " unit%s", n_units, n_units > 1 ? "s" : "");
	if (!node_bool(figure, "verified", true))
		text_append(out, size, ", unverified");
}

void profile_add_texts(struct node profile)
{
	node_each (figure, node_get(profile, "figures")) {
		char text[1100];
		figure_text(text, sizeof text, figure.value);
		node_set_text(figure.value, "expected_text", text);
		conditions_text(text, sizeof text, node_get(figure.value, "when"), (struct node){0});
		node_set_text(figure.value, "when_text", text);
		profile_origin_text(text, sizeof text, figure.value);
		node_set_text(figure.value, "origin_text", text);
	}
}

static void write_conditions(FILE *out, struct node when)
{
	for (const struct condition *condition = conditions; condition->sections; condition++) {
		struct node value = node_get(when, condition->key);
		uint64_t number = node_uint(value, NULL, 0);
		char text[64];
		if (!node_has(value, NULL))
			continue;
		if (node_type(value) != NODE_INT)
			value_text(text, sizeof text, value, UNIT_NONE);
		else if (!number)
			text_copy(text, sizeof text, "whole");
		else
			text_format(text, sizeof text, "%" PRIu64 "%s", number % MIB ? number : number / MIB,
			            number % MIB ? "" : "M");
		fputs("when_", out);
		for (const char *c = condition->option.name; *c; c++)
			fputc(*c == '-' ? '_' : *c, out);
		fprintf(out, " = %s\n", text);
	}
}

static bool same_section(struct node a, struct node b)
{
	static const char *const keys[] = {"section", "origin", "units", "when"};

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (!node_equal(node_get(a, keys[i]), node_get(b, keys[i])))
			return false;
	return true;
}

static void write_profile(FILE *out, struct node profile)
{
	struct node previous = {0};

	fprintf(out,
	        "# An sgsmr profile, made by `sgsmr profile learn`. Ranges can be edited: see\n"
	        "# sgsmr-formats(5). Figures apply to runs made under their section's when_ settings.\n"
	        "\n[profile]\nformat_version = %d\nmodel = %s\n",
	        PROFILE_FORMAT_VERSION, node_text(profile, "model", ""));
	node_each (figure, node_get(profile, "figures")) {
		char range[1100];
		if (!same_section(figure.value, previous)) {
			fprintf(out, "\n[%s]\norigin = %s\nunits = %" PRIu64 "\n",
			        node_text(figure.value, "section", ""), node_text(figure.value, "origin", ""),
			        node_uint(figure.value, "units", 0));
			write_conditions(out, node_get(figure.value, "when"));
		}
		range_format(figure.value, range, sizeof range);
		fprintf(out, "%s = %s\n", node_text(figure.value, "name", ""), range);
		previous = figure.value;
	}
}

int profile_save(struct node profile, const char *path, struct error *err)
{
	char *text = NULL;
	size_t length = 0;

	if (tree_check(profile, err))
		return -1;
	FILE *out = open_memstream(&text, &length);
	if (!out)
		return error_no_memory(err);
	write_profile(out, profile);
	bool failed = ferror(out);
	int rc = fclose(out) || failed || !text ? error_no_memory(err)
	                                        : file_replace(path, text, length, err);
	free(text);
	return rc;
}
