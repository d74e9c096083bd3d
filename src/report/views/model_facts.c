#include "report/views/model_facts.h"

#include "base/text.h"
#include "base/units.h"

static void show_builds(struct page *page, struct node builds)
{
	const char *previous = NULL;
	char text[2048] = "";

	node_each (build, builds) {
		const char *model = node_text(build.value, "model_name", "");
		if (!text_equal(model, previous))
			text_append(text, sizeof text, "%s%s with", previous ? "; " : "", model);
		text_append(text, sizeof text, "%s %s", text_equal(model, previous) ? "," : "",
		            node_text(build.value, "firmware_version", ""));
		previous = model;
	}
	page_fact(page, "Firmware", "%s", text);
}

void model_facts_show(struct page *page, struct node result)
{
	struct node facts = node_get(result, "model_facts");
	uint64_t n_units = node_uint(facts, "units", 0);

	if (!n_units)
		return;
	page_heading(page, "What %s units report of themselves", count_text(n_units).s);
	node_each (fact, node_get(facts, "facts")) {
		uint64_t n_known = node_uint(fact.value, "units", 0);
		char count[64] = "";
		if (node_text_is(fact.value, "name", "phy_counters") && !page_wants_details(page))
			continue;
		if (n_known != n_units)
			text_format(count, sizeof count, "; known for %s of them", count_text(n_known).s);
		page_fact(page, node_text(fact.value, "label", ""), "%s%s",
		          node_text(fact.value, "text", ""), count);
	}
	show_builds(page, node_get(facts, "builds"));
	page_aside(page, "From %s. These drives were in use, so the sample gives no failure rate.",
	           node_text(facts, "source", ""));
}

void model_age_show(struct page *page, struct node ranked)
{
	if (!node_has(ranked, NULL))
		return;
	page_fact(page, "For its model",
	          "%s: %s of %s in a small sample of this model had run fewer hours (median %s)",
	          node_text_is(ranked, "rank", "high")  ? "old"
	          : node_text_is(ranked, "rank", "low") ? "young"
	                                                : "a usual age",
	          count_text(node_uint(ranked, "younger_units", 0)).s,
	          count_text(node_uint(ranked, "units", 0)).s,
	          count_text(node_uint(ranked, "median_hours", 0)).s);
}
