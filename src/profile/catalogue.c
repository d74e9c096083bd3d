#include "profile/catalogue.h"

#include <string.h>

#include "base/stats.h"
#include "base/text.h"
#include "base/units.h"

#define WORDS(...)                                                                                 \
	(const char *const[])                                                                          \
	{                                                                                              \
		__VA_ARGS__, NULL                                                                          \
	}
#define FACT(name, unit, path)                                                                     \
	{                                                                                              \
		"identity", name, FORM_QUANTITY, unit, FIGURE_EXACT, path                                  \
	}

const struct figure_type figure_types[] = {
    FACT("capacity_bytes", UNIT_BYTES, "user_capacity.bytes"),
    FACT("logical_block_bytes", UNIT_BYTES, "logical_block_size"),
    FACT("physical_block_bytes", UNIT_BYTES, "physical_block_size"),
    FACT("rotation_rate", UNIT_NONE, "rotation_rate"),
    FACT("sct_version", UNIT_NONE, "ata_sct_status.format_version"),
    FACT("sct_history_entries", UNIT_NONE, "ata_sct_temperature_history.size"),
    {"identity", "phy_counters", FORM_ID_LIST, UNIT_NONE, FIGURE_EXACT,
     "sata_phy_event_counters.table"},
    {"recording", "recording", FORM_WORD, UNIT_NONE, FIGURE_EXACT,
     .words = WORDS("dm-smr", "host-aware", "host-managed", "cmr", "no-smr-signs", "not-rotating")},
    {"cachemap", "cache_bytes", FORM_QUANTITY, UNIT_BYTES, FIGURE_HEADLINE | FIGURE_NEEDS_CLEAN},
    {"cachemap", "cache_writes", FORM_QUANTITY, UNIT_NONE, FIGURE_NEEDS_CLEAN | FIGURE_NOT_LEARNT},
    {"cachemap", "journal_period", FORM_QUANTITY, UNIT_NONE},
    {"cachemap", "rate_before", FORM_QUANTITY, UNIT_RATE},
    {"cachemap", "rate_after", FORM_QUANTITY, UNIT_RATE, FIGURE_NEEDS_CLEAN},
    {"cachemap", "worst_stall_seconds", FORM_QUANTITY, UNIT_SECONDS, FIGURE_NOT_LEARNT},
    {"sweep", "cache_bytes", FORM_QUANTITY, UNIT_BYTES},
    {"sweep", "map_entries", FORM_QUANTITY, UNIT_NONE},
    {"sweep", "journal_slots", FORM_QUANTITY, UNIT_NONE},
    {"recover", "recovery_seconds", FORM_QUANTITY, UNIT_SECONDS},
    {"recover", "band_bytes", FORM_QUANTITY, UNIT_BYTES},
    {"recover", "cache_location", FORM_WORD, UNIT_NONE, FIGURE_EXACT,
     .words = WORDS("outer", "middle", "inner", "spread")},
    {"zones", "outer_rate", FORM_QUANTITY, UNIT_RATE, FIGURE_HEADLINE},
    {"zones", "rate_at_", FORM_QUANTITY, UNIT_RATE, FIGURE_NUMBERED},
    {"zones", "inner_rate", FORM_QUANTITY, UNIT_RATE},
    {"zones", "mean_rate", FORM_QUANTITY, UNIT_RATE},
    {"zones", "full_read_seconds", FORM_QUANTITY, UNIT_SECONDS, FIGURE_NOT_LEARNT},
    {"iops", "iops_depth", FORM_QUANTITY, UNIT_NONE, FIGURE_NUMBERED},
    {"iops", "rpm", FORM_QUANTITY, UNIT_NONE},
    {"iops", "seek_mean_seconds", FORM_QUANTITY, UNIT_SECONDS, FIGURE_NOT_LEARNT},
    {"iops", "seek_full_seconds", FORM_QUANTITY, UNIT_SECONDS, FIGURE_NOT_LEARNT},
    {0},
};

const struct condition conditions[] = {
    {" cachemap recover ", {"chunk", OPTION_SIZE}, "chunk_bytes"},
    {" cachemap ", {"pattern", OPTION_CHOICE, .choices = WORDS("random", "sequential")}, "pattern"},
    {" cachemap ", {"sync", OPTION_CHOICE, .choices = WORDS("each", "fua", "none")}, "sync"},
    {" cachemap ", {"data", OPTION_CHOICE, .choices = WORDS("random", "zero")}, "data"},
    {" cachemap zones ", {"depth", OPTION_COUNT}, "depth"},
    {" cachemap ", {"write-cache", OPTION_FLAG}, "write_cache"},
    {" zones ", {"streaming", OPTION_FLAG}, "streaming"},
    {" zones iops ", {"block", OPTION_SIZE}, "block_bytes"},
    {" zones iops ", {"write", OPTION_FLAG}, "write"},
    {" cachemap sweep recover zones iops ", {"span", OPTION_SIZE}, "span_bytes"},
    {0},
};

static bool is_numbered_name(const char *prefix, const char *name, uint64_t *number)
{
	char start[32];
	struct error ignored;

	text_copy(start, strlen(prefix) + 1, name);
	return text_alike(start, prefix) && !parse_count(name + strlen(prefix), number, &ignored);
}

const struct figure_type *figure_type_find(const char *section, const char *name, uint64_t *number)
{
	uint64_t unused;

	for (const struct figure_type *type = figure_types; type->section; type++) {
		if (!text_alike(type->section, section))
			continue;
		if (type->flags & FIGURE_NUMBERED
		        ? is_numbered_name(type->name, name, number ? number : &unused)
		        : text_alike(type->name, name))
			return type;
	}
	return NULL;
}

const struct figure_type *figure_type_of(struct node figure)
{
	static const struct figure_type unknown = {"", ""};
	const struct figure_type *type =
	    figure_type_find(node_text(figure, "section", ""), node_text(figure, "name", ""), NULL);

	return type ? type : &unknown;
}

bool condition_applies(const struct condition *condition, const char *section)
{
	char word[40];

	text_format(word, sizeof word, " %s ", section);
	return strstr(condition->sections, word);
}

bool conditions_met(struct node wanted, struct node measured)
{
	node_each (condition, wanted)
		if (!node_equal(condition.value, node_get(measured, condition.key)))
			return false;
	return true;
}

void conditions_text(char *out, size_t size, struct node when, struct node unlike)
{
	out[0] = '\0';
	for (const struct condition *condition = conditions; condition->sections; condition++) {
		struct node value = node_get(when, condition->key);
		char text[64];
		if (!node_has(value, NULL) || node_equal(value, node_get(unlike, condition->key)))
			continue;
		value_text(text, sizeof text, value, unit_of_key(condition->key));
		bool whole = condition->option.type == OPTION_SIZE && !node_uint(value, NULL, 0);
		text_append(out, size, "%s%s %s", out[0] ? ", " : "", condition->option.name,
		            whole ? "whole" : text);
	}
}

void figure_text(char *out, size_t size, struct node figure)
{
	const struct figure_type *type = figure_type_of(figure);
	/* An exact figure is shown to the last digit, since that is where it may differ. */
	enum unit unit = type->flags & FIGURE_EXACT ? UNIT_NONE : type->unit;
	char low[64], high[64];

	value_text(low, sizeof low, node_get(figure, "low"), unit);
	value_text(high, sizeof high, node_get(figure, "high"), unit);
	if (node_has(figure, "value"))
		value_text(out, size, node_get(figure, "value"), unit);
	else if (node_has(figure, "low") && node_has(figure, "high"))
		text_format(out, size, text_equal(low, high) ? "%s" : "%s to %s", low, high);
	else if (node_has(figure, "low"))
		text_format(out, size, "at least %s", low);
	else if (node_has(figure, "high"))
		text_format(out, size, "at most %s", high);
	else
		text_copy(out, size, "none");
}

void id_list_text(char *out, size_t size, double *ids, size_t n_ids)
{
	stats_sort(ids, n_ids);
	out[0] = '\0';
	for (size_t i = 0; i < n_ids; i++)
		text_append(out, size, "%s0x%04x", i ? " " : "", (unsigned)CLAMP(ids[i], 0, UINT16_MAX));
}
