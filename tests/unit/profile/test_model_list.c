#include "support/unit.h"

#include <stdio.h>
#include <string.h>

#include "base/embedded.h"
#include "base/text.h"
#include "profile/model_list.h"

static void assert_listed(const char *model, const char *key, const char *expected)
{
	struct tree *tree;

	assert_ok(tree_new(&tree, &failure));
	model_list_describe("ST8000AS0002", tree_root(tree));
	model_list_describe(model, tree_root(tree));
	assert_string_equal(node_text(tree_root(tree), key, "(none)"), expected);
	tree_free(tree);
}

TEST(the_whole_token_must_match)
{
	assert_listed("ST8000VX002-1Z6112", "listed_recording", "dm-smr");
	assert_listed("ST8000VX0022-2EJ112", "listed_recording", "cmr");
	assert_listed("TOSHIBA MQ04ABF100", "listed_recording", "dm-smr");
	assert_listed("TOSHIBA MQ04ABF1", "listed_recording", "unknown");
	assert_listed("WDC  wd40efax-68JH4N0", "listed_recording", "dm-smr");
	assert_listed("HGST HSH721414ALN6M0", "listed_recording", "host-managed");
	assert_listed("ST8000AS0022-1WL17Z", "listed_recording", "host-aware");
}

TEST(an_unlisted_model_is_unknown_and_has_no_source)
{
	const char *const models[] = {"", "*", "pattern", "WDC ", "SIM_SMR_TRIM"};

	for (size_t i = 0; i < COUNT_OF(models); i++) {
		assert_listed(models[i], "listed_recording", "unknown");
		assert_listed(models[i], "listed_source", "(none)");
	}
}

TEST(weak_and_disputed_entries_say_so)
{
	assert_listed("ST8000AS0002-1NA17Z", "listed_evidence", "cross-checked");
	assert_listed("ST8000AS0012", "listed_evidence", "one-source");
	assert_listed("ST1000DM014", "listed_evidence", "unverified");
	assert_listed("ST4000DM000-1F2168", "listed_evidence", "disputed");
	assert_listed("ST4000DM000-1F2168", "listed_recording", "mixed");
}

static size_t count_of(const char *text, char wanted)
{
	size_t count = 0;

	for (; *text; text++)
		count += *text == wanted;
	return count;
}

TEST(every_row_is_reached_and_cites_known_sources)
{
	const char *at = strstr(embedded_find("profiles/models.tsv")->bytes, "\tsources\n");
	size_t n_rows = 0;

	for (at = strchr(at, '\n'); at[1]; at = strchr(at + 1, '\n'), n_rows++) {
		char pattern[64], recording[16], sources[128];
		struct tree *tree;

		assert_int_equal(
		    sscanf(at, "\n%63[^\t]\t%*[^\t]\t%*[^\t]\t%15s\t%127s", pattern, recording, sources),
		    3);
		assert_true(text_equal(recording, "cmr") || text_equal(recording, "dm-smr") ||
		            text_equal(recording, "host-aware") || text_equal(recording, "host-managed"));
		assert_listed(pattern, "listed_recording",
		              strstr(sources, "conflict:") ? "mixed" : recording);
		assert_ok(tree_new(&tree, &failure));
		model_list_describe(pattern, tree_root(tree));
		assert_int_equal(count_of(node_text(tree_root(tree), "listed_source", ""), ';'),
		                 count_of(sources, ','));
		tree_free(tree);
	}
	assert_true(n_rows > 200);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(the_whole_token_must_match),
	    cmocka_unit_test(an_unlisted_model_is_unknown_and_has_no_source),
	    cmocka_unit_test(weak_and_disputed_entries_say_so),
	    cmocka_unit_test(every_row_is_reached_and_cites_known_sources),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
