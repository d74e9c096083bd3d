#include "profile/figures.h"

#include <inttypes.h>
#include <string.h>

#include "base/stats.h"
#include "base/text.h"
#include "result/labels.h"

void conditions_set(struct conditions *when, enum condition condition, struct value value)
{
	if (!value_is_known(value))
		return;
	if (!value_is_known(when->values[condition]))
		when->order[when->count++] = (uint8_t)condition;
	when->values[condition] = value;
}

bool conditions_met(const struct conditions *wanted, const struct conditions *measured)
{
	for (enum condition i = 0; i < N_CONDITIONS; i++)
		if (value_is_known(wanted->values[i]) &&
		    !value_equal(wanted->values[i], measured->values[i]))
			return false;
	return true;
}

void conditions_format(char *out, size_t size, const struct conditions *when,
                       const struct conditions *unlike)
{
	out[0] = '\0';
	for (enum condition i = 0; i < N_CONDITIONS; i++) {
		const struct option *option = &condition_types[i].option;
		struct value value = when->values[i];
		char text[64];
		if (!value_is_known(value) || (unlike && value_equal(value, unlike->values[i])))
			continue;
		value_format(text, sizeof text, value,
		             option->type == OPTION_SIZE ? UNIT_BYTES : UNIT_NONE);
		bool whole = option->type == OPTION_SIZE && value_or(value, 0) <= 0;
		text_append(out, size, "%s%s %s", out[0] ? ", " : "", option->name, whole ? "whole" : text);
	}
}

static bool is_numbered_name(const char *prefix, const char *name, uint64_t *number)
{
	char start[32];
	struct error ignored;

	text_copy(start, strlen(prefix) + 1, name);
	return text_alike(start, prefix) && !parse_count(name + strlen(prefix), number, &ignored);
}

bool figure_find(const char *section, const char *name, struct figure *figure)
{
	figure->number = 0;
	for (enum figure_id id = 0; id < N_FIGURES; id++) {
		const struct figure_type *type = &figure_types[id];
		if (text_alike(section_names[type->section], section) &&
		    (type->flags & FIGURE_NUMBERED ? is_numbered_name(type->name, name, &figure->number)
		                                   : text_alike(type->name, name))) {
			figure->id = id;
			return true;
		}
	}
	return false;
}

struct short_text figure_name(const struct figure *figure)
{
	struct short_text name;

	text_copy(name.s, sizeof name.s, figure_types[figure->id].name);
	if (figure_has_flag(figure, FIGURE_NUMBERED))
		text_append(name.s, sizeof name.s, "%" PRIu64, figure->number);
	return name;
}

const char *figure_section_name(const struct figure *figure)
{
	return section_names[figure_types[figure->id].section];
}

bool figure_has_flag(const struct figure *figure, unsigned flag)
{
	return figure_types[figure->id].flags & flag;
}

bool figure_same_name(const struct figure *a, const struct figure *b)
{
	return a->id == b->id && a->number == b->number;
}

bool figure_is_comparable(const struct figure *figure)
{
	return figure->state >= FINDING_LIKELY && value_is_known(figure->value) &&
	       !figure->disqualified && !figure->in_doubt;
}

void figure_text(char *out, size_t size, const struct figure *figure)
{
	/* An exact figure is shown to the last digit, since that is where it may differ. */
	enum unit unit =
	    figure_has_flag(figure, FIGURE_EXACT) ? UNIT_NONE : figure_types[figure->id].unit;
	char low[64], high[64];

	value_format(low, sizeof low, figure->low, unit);
	value_format(high, sizeof high, figure->high, unit);
	if (figure->value.type == VALUE_WORD)
		text_copy(out, size, value_phrase(figure_name(figure).s, figure->value.word));
	else if (value_is_known(figure->value))
		value_format(out, size, figure->value, unit);
	else if (value_is_known(figure->low) && value_is_known(figure->high))
		text_format(out, size, text_equal(low, high) ? "%s" : "%s to %s", low, high);
	else if (value_is_known(figure->low))
		text_format(out, size, "at least %s", low);
	else if (value_is_known(figure->high))
		text_format(out, size, "at most %s", high);
	else
		text_copy(out, size, "none");
	if (unit != figure_types[figure->id].unit && !text_equal(out, "none"))
		text_append(out, size, " bytes"); /* the only unit that exact figures have */
	if (figure_types[figure->id].counted && !text_equal(out, "none"))
		text_append(out, size, " %s", figure_types[figure->id].counted);
}

void id_list_text(char *out, size_t size, double *ids, size_t n_ids)
{
	stats_sort(ids, n_ids);
	out[0] = '\0';
	for (size_t i = 0; i < n_ids; i++)
		text_append(out, size, "%s0x%04x", i ? " " : "", (unsigned)CLAMP(ids[i], 0, UINT16_MAX));
}
