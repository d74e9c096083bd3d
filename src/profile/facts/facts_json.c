#include "profile/facts/facts_json.h"

#include "base/stats.h"
#include "base/text.h"
#include "base/units.h"
#include "profile/facts/unlike.h"
#include "result/finding.h"

enum { MOST_PHY_IDS = FACT_LONGEST_IDS / sizeof "8000" };

static struct value ids_from_json(struct node table, char out[FACT_LONGEST_IDS])
{
	double ids[MOST_PHY_IDS];
	size_t count = 0;

	node_each (counter, table)
		if (count < MOST_PHY_IDS)
			ids[count++] = (uint16_t)node_uint(counter.value, "id", 0);
	stats_sort(ids, count);
	for (size_t i = 0; i < count; i++)
		text_append(out, FACT_LONGEST_IDS, "%s%x", i ? "," : "", (unsigned)ids[i]);
	return count ? (struct value){VALUE_WORD, .word = out} : (struct value){VALUE_NOT_READ};
}

void unit_facts_from_json(struct node result, struct unit_facts *unit)
{
	*unit = (struct unit_facts){node_text(result, "model_name", ""),
	                            node_text(result, "firmware_version", "")};
	for (enum fact fact = 0; fact < N_FACTS; fact++) {
		struct node given = node_get(result, fact_types[fact].path);
		double number = node_type(given) == NODE_BOOL ? node_bool(given, NULL, false)
		                                              : (double)node_int(given, NULL, -1);
		if (fact_types[fact].form == FORM_IDS)
			unit->of[fact] = ids_from_json(given, unit->phy_ids);
		else if (number > 0 || (number == 0 && fact != FACT_LONG_TEST_MINUTES))
			unit->of[fact] = value_real(fact_types[fact].form == FORM_FLAG ? number > 0 : number);
	}
}

static void fact_to_json(enum fact fact, struct value value, struct node out, const char *key)
{
	if (value.word)
		node_set_text(out, key, value.word);
	else if (fact_types[fact].form == FORM_FLAG)
		node_set_bool(out, key, value.number != 0);
	else
		node_set_uint(out, key, (uint64_t)value.number);
}

static void word_tally(enum fact fact, const struct tally *tally, char *out, size_t size)
{
	const struct tally_entry *first = tally->entries, *last = first + tally->n_entries - 1;

	out[0] = '\0';
	if (fact == FACT_REALLOCATED)
		text_format(out, size, "%u of %u units have some", tally_units_with(tally, value_real(1)),
		            tally->n_units);
	else if (first == last)
		text_copy(out, size, fact_text(fact, first->value).s);
	else if (fact_types[fact].is_spread)
		text_format(out, size, "%s to %s, median %s", fact_text(fact, first->value).s,
		            fact_text(fact, last->value).s,
		            fact_text(fact, value_real(tally_median(tally))).s);
	else
		for (const struct tally_entry *entry = first; entry <= last; entry++)
			text_append(out, size, "%s%s (%u unit%s)", entry == first ? "" : "; ",
			            fact_text(fact, entry->value).s, entry->n_units,
			            entry->n_units == 1 ? "" : "s");
}

static void tally_to_json(enum fact fact, const struct tally *tally, struct node out)
{
	char text[1024];

	word_tally(fact, tally, text, sizeof text);
	node_set_text(out, "name", fact_types[fact].key);
	node_set_text(out, "label", fact_types[fact].label);
	node_set_text(out, "text", text);
	node_set_uint(out, "units", tally->n_units);
	if (fact_types[fact].is_spread)
		node_set_real(out, "median", tally_median(tally));
	for (size_t i = 0; i < tally->n_entries; i++) {
		struct node entry = node_object(node_array(out, "values"), NULL);
		fact_to_json(fact, tally->entries[i].value, entry, "value");
		node_set_uint(entry, "units", tally->entries[i].n_units);
	}
}

bool model_has_facts(const char *model)
{
	struct model_facts facts;

	return model_facts_find(model, NULL, &facts);
}

void model_facts_describe(const char *model, struct node result)
{
	struct model_facts facts;

	if (!model_facts_find(model, NULL, &facts))
		return;
	struct node out = node_object(result, "model_facts");
	node_set_text(out, "origin", "reported");
	node_set_text(out, "source", model_facts_source().s);
	node_set_uint(out, "units", facts.n_units);
	for (enum fact fact = 0; fact < N_FACTS; fact++)
		if (facts.of[fact].n_units)
			tally_to_json(fact, &facts.of[fact], node_object(node_array(out, "facts"), NULL));
	for (size_t i = 0; i < facts.n_builds; i++) {
		struct node build = node_object(node_array(out, "builds"), NULL);
		node_set_text(build, "model_name", facts.builds[i].model);
		node_set_text(build, "firmware_version", facts.builds[i].firmware);
		node_set_uint(build, "units", facts.builds[i].n_units);
	}
}

/* Its parts borrow from each other. */
struct comparison {
	struct unit_facts unit;
	struct model_facts model, build;
	struct unlikeness unlike;
	char sentence[1024];
};

static void word_unlikeness(struct comparison *compared)
{
	char *out = compared->sentence;
	size_t size = sizeof compared->sentence;
	const struct unlikeness *unlike = &compared->unlike;
	bool only_smaller = unlike->count == 1 && unlike->items->fact == FACT_CAPACITY &&
	                    unlike->items->own.number < unlike->items->usual.number;

	text_format(out, size, "It is unlike the %s drives in public reports, and may have been %s.",
	            compared->model.name, only_smaller ? "resized or relabelled" : "relabelled");
	for (const struct unlike_fact *item = unlike->items; item < unlike->items + unlike->count;
	     item++)
		if (item->fact == FACT_PHY_COUNTERS)
			text_append(out, size, " Phy counters: another set than %u of %u have.", item->n_usual,
			            item->n_units);
		else
			text_append(out, size, " %s: %s, where %u of %u say %s.", fact_types[item->fact].label,
			            fact_text(item->fact, item->own).s, item->n_usual, item->n_units,
			            fact_text(item->fact, item->usual).s);
}

/* A bridge that passes no ATA commands gives the drive's name with sizes of its own. */
static bool find_unlikeness(struct node result, struct comparison *compared)
{
	struct unit_facts *unit = &compared->unit;

	unit_facts_from_json(result, unit);
	if (!node_text_is(result, "device.protocol", "ATA") ||
	    !model_facts_find(unit->model, NULL, &compared->model))
		return false;
	model_facts_find(unit->model, unit->firmware, &compared->build);
	unlikeness_find(unit, &compared->model, &compared->build, &compared->unlike);
	if (compared->unlike.count)
		word_unlikeness(compared);
	return compared->unlike.count;
}

void model_facts_note_unlike(struct node result)
{
	struct comparison compared;

	if (!find_unlikeness(result, &compared))
		return;
	result_note(result, "%s", compared.sentence);
	for (size_t i = 0; i < compared.unlike.count; i++) {
		const struct unlike_fact *item = &compared.unlike.items[i];
		struct node row = node_object(node_array(result, "unlike_model"), NULL);
		node_set_text(row, "name", fact_types[item->fact].key);
		fact_to_json(item->fact, item->own, row, "value");
		fact_to_json(item->fact, item->usual, row, "usual");
		node_set_uint(row, "usual_units", item->n_usual);
		node_set_uint(row, "units", item->n_units);
	}
}

void model_facts_judge(struct node result, struct concerns *out)
{
	struct comparison compared;

	if (find_unlikeness(result, &compared))
		concerns_add(out, VERDICT_PASS, CAUSE_UNLIKE_MODEL, "%s", compared.sentence);
}

void model_facts_rank_age(struct node result)
{
	static const char *const ranks[] = {
	    [AGE_LOW] = "low", [AGE_USUAL] = "usual", [AGE_HIGH] = "high"};
	struct node age = node_get(result, "buyer_advice.age");
	double own = node_real(age, "hours", 0);
	struct model_facts facts;
	const struct tally *hours = &facts.of[FACT_HOURS];

	if (!node_has(age, "hours") ||
	    !model_facts_find(node_text(result, "model_name", ""), NULL, &facts))
		return;
	enum age_rank rank = age_rank_among(hours, own);
	/* A clock that was reset gives only a floor, and that cannot show that a drive is young. */
	if (rank == AGE_NOT_RANKED || (rank != AGE_HIGH && node_bool(age, "at_least", false)))
		return;
	struct node out = node_object(age, "for_model");
	node_set_text(out, "rank", ranks[rank]);
	node_set_uint(out, "units", hours->n_units);
	node_set_uint(out, "younger_units", tally_units_below(hours, own));
	node_set_uint(out, "median_hours", (uint64_t)tally_median(hours));
	node_set_text(out, "source", model_facts_source().s);
}
