#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "proto/health/ata_logs.h"
#include "report/view.h"
#include "report/views/listing.h"
#include "report/views/model_facts.h"
#include "result/labels.h"

void profile_list_view(struct page *page, struct node result)
{
	static const struct field columns[] = {
	    {"Model", "model"},         {"Firmware", "firmware"}, {"Recording", "recording"},
	    {"Figures on", "sections"}, {"From", "place"},        {0},
	};

	page_table(page, node_get(result, "profiles"), columns);
}

static bool same_heading(struct node a, struct node b)
{
	static const char *const keys[] = {"section", "when_text", "origin_text", "source"};

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (!node_equal(node_get(a, keys[i]), node_get(b, keys[i])))
			return false;
	return true;
}

static const char *section_title(const char *section)
{
	static const char *const titles[][2] = {
	    {"identity", "Identity"},         {"recording", "Recording"}, {"cachemap", "Cache"},
	    {"sweep", "Limits of the cache"}, {"recover", "Recovery"},    {"zones", "Sequential speed"},
	    {"iops", "Random speed"},
	};

	for (size_t i = 0; i < COUNT_OF(titles); i++)
		if (text_equal(section, titles[i][0]))
			return titles[i][1];
	return section;
}

static void show_conditions(struct page *page, const char *list)
{
	char text[512] = "", part[128];

	for (size_t length; *list; list += length + strspn(list + length, ", ")) {
		const char *end = strstr(list, ", ");
		length = end ? (size_t)(end - list) : strlen(list);
		text_format(part, sizeof part, "%.*s", (int)length, list);
		text_append(text, sizeof text, "%s%s", text[0] ? ", " : "", value_phrase("when", part));
	}
	page_fact(page, "For", "%s", text);
}

/* A profile keeps the counters as a list of hexadecimal ids. Takes the first off it. */
static bool next_phy_counter(const char **ids, uint16_t *id)
{
	const char *start = *ids;
	char *end;

	*id = (uint16_t)strtoul(start, &end, 16);
	*ids = end;
	return end != start;
}

static size_t count_phy_counters(const char *ids)
{
	size_t count = 0;

	for (uint16_t id; next_phy_counter(&ids, &id);)
		count++;
	return count;
}

static void show_phy_counters(struct page *page, const char *label, const char *ids)
{
	size_t count = count_phy_counters(ids);

	if (!count || !page_wants_details(page))
		page_fact(page, label, "%zu", count);
	else
		for (uint16_t id; next_phy_counter(&ids, &id); label = "")
			page_fact(page, label, "%s (0x%04x)", phy_event_name(id), id);
}

void profile_show_view(struct page *page, struct node result)
{
	static const struct field facts[] = {{"Model", "model"},
	                                     {"Family", "listed_family"},
	                                     {"Firmware", "firmware"},
	                                     {"About", "description"},
	                                     {0}};
	struct node previous = {0};

	page_facts(page, result, facts);
	if (node_has(result, "path") &&
	    (!node_text_is(result, "place", "shipped") || page_wants_details(page)))
		page_fact(page, "File", "%s", node_text(result, "path", ""));
	if (node_has(result, "listed_recording"))
		listing_facts(page, result,
		              !node_has(result, "listed_references") || page_wants_details(page));
	if (node_has(result, "listed_recording") && !node_has(result, "path"))
		page_fact(page, "Profile", "none; `sgsmr profile learn` makes one from measured drives");
	node_each (figure, node_get(result, "figures")) {
		char label[128];
		key_label(label, sizeof label, node_text(figure.value, "name", ""));
		if (!same_heading(figure.value, previous)) {
			page_heading(page, "%s (%s)", section_title(node_text(figure.value, "section", "")),
			             node_text(figure.value, "origin_text", ""));
			if (node_text(figure.value, "when_text", "")[0])
				show_conditions(page, node_text(figure.value, "when_text", ""));
			if (node_has(figure.value, "source") && page_wants_details(page))
				page_fact(page, "Source", "%s", node_text(figure.value, "source", ""));
		}
		const char *expected = node_text(figure.value, "expected_text", "");
		if (node_text_is(figure.value, "name", "phy_counters"))
			show_phy_counters(page, label, expected);
		else
			page_fact(page, label, "%s", expected);
		previous = figure.value;
	}
	/* They are the answer only for a model that has no figures. */
	if (node_has(result, "model_facts") &&
	    (!node_count(node_get(result, "figures")) || page_wants_details(page)))
		model_facts_show(page, result);
}

void profile_learn_view(struct page *page, struct node result)
{
	profile_show_view(page, result);
}

static void word_check(struct node row)
{
	static const char *const sides[] = {"measured_text", "expected_text"};

	for (size_t i = 0; node_text_is(row, "name", "phy_counters") && i < COUNT_OF(sides); i++) {
		size_t count = count_phy_counters(node_text(row, sides[i], ""));
		if (count)
			node_set_format(row, sides[i], "%zu counter%s", count, count > 1 ? "s" : "");
	}
	if (!node_bool(row, "compared", false))
		node_set_text(row, "verdict", "not compared");
}

static void show_phy_changes(struct page *page, const char *verb, struct node ids)
{
	node_each (each, ids) {
		const char *id = node_text(each.value, NULL, "");
		page_item(page, "The drive %s the link counter \"%s\" (%s).", verb,
		          phy_event_name((uint16_t)strtoul(id, NULL, 16)), id);
	}
}

void profile_check_view(struct page *page, struct node result)
{
	static const struct field columns[] = {
	    {"Figure", "name", FIELD_KEY},         {"Block", "when.block_bytes"},
	    {"Measured", "measured_text"},         {"Expected", "expected_text"},
	    {"Verdict", "verdict", FIELD_VERDICT}, {0},
	};

	node_each (run, node_get(result, "runs")) {
		if (!node_has(run.value, "profile"))
			continue;
		page_heading(page, "%s", node_text(run.value, "input", ""));
		page_fact(page, "Drive", "%s %s", node_text(run.value, "model_name", "not named"),
		          node_text(run.value, "serial_number", ""));
		page_fact(page, "Profile", "%s", node_text(run.value, "profile", ""));
		page_derived_table(page, node_get(run.value, "checks"), columns, word_check);
		node_each (check, node_get(run.value, "checks")) {
			show_phy_changes(page, "adds", node_get(check.value, "added"));
			show_phy_changes(page, "lacks", node_get(check.value, "removed"));
		}
	}
}
