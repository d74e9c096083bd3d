#include "support/unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/rng.h"
#include "result/json.h"
#include "result/settings.h"
#include "result/verdict.h"

static struct tree *parsed(const char *text)
{
	struct tree *tree;

	assert_ok(tree_parse("text", text, strlen(text), &tree, &failure));
	return tree;
}

TEST(a_saved_tree_equals_the_live_one)
{
	struct tree *live = parsed("{}");
	struct rng rng = rng_seeded(5, 0);
	char *text;

	for (int i = 0; i < 500; i++)
		node_set_real(node_array(tree_root(live), "a.b"), NULL, exp(20 * rng_normal(&rng)));
	node_set_real(tree_root(live), "nan", NAN);
	node_set_uint(tree_root(live), "huge", UINT64_MAX);
	node_set_text(tree_root(live), "text", "\xff\033");
	assert_ok(node_dump(tree_root(live), &text, &failure));
	struct tree *saved = parsed(text);
	assert_true(node_equal(tree_root(live), tree_root(saved)));
	assert_int_equal(node_type(node_get(tree_root(saved), "nan")), NODE_NULL);
	assert_int_equal(node_uint(tree_root(saved), "huge", 0), INT64_MAX);
	assert_string_equal(node_text(tree_root(saved), "text", ""), "??");
	assert_true(node_has(tree_root(saved), "a.b.499") && !node_has(tree_root(saved), "a.b.500"));
	free(text);
	tree_free(live);
	tree_free(saved);
}

TEST(text_from_a_file_is_sanitised)
{
	struct tree *tree = parsed("\xef\xbb\xbf{\"a\": [{\"m\": \"x\\u001b[2J\"}]}");

	assert_string_equal(node_text(tree_root(tree), "a.0.m", ""), "x?[2J");
	tree_free(tree);
}

TEST(bad_json_is_refused_with_its_cause)
{
	char deep[200] = "{\"a\":";
	struct tree *tree;

	memset(deep + 5, '[', 100);
	assert_error(tree_parse("f", deep, 105, &tree, &failure), ERROR_USAGE, "limit of 64 levels");
	assert_error(tree_parse("f", "{\n\"a\"", 5, &tree, &failure), ERROR_USAGE,
	             "f:2: not valid JSON");
	assert_error(tree_parse("f", "[]", 2, &tree, &failure), ERROR_USAGE, "object");
}

TEST(a_value_that_found_no_place_marks_the_tree)
{
	struct tree *tree = parsed("{}");

	assert_ok(tree_check(tree_root(tree), &failure));
	node_set_int(node_get(tree_root(tree), "missing"), "key", 1);
	assert_int_equal(tree_check(tree_root(tree), &failure), -1);
	tree_free(tree);
}

TEST(the_worst_verdict_wins_and_none_is_no_pass)
{
	struct tree *tree = parsed("{}");
	struct node judged = tree_root(tree);

	assert_int_equal(verdict_of(judged), VERDICT_INCONCLUSIVE);
	verdict_raise(judged, VERDICT_PASS);
	assert_int_equal(verdict_of(judged), VERDICT_PASS);
	verdict_add(judged, VERDICT_FAIL, "bad");
	verdict_add(judged, VERDICT_INCONCLUSIVE, "unsure");
	assert_int_equal(verdict_of(judged), VERDICT_FAIL);
	assert_int_equal(node_count(node_get(judged, "reasons")), 2);
	tree_free(tree);
}

struct example {
	uint64_t size;
	double time;
	bool flag;
	int choice;
	struct option_list list;
	const char *text;
};

static const struct option options[] = {
    {"zone-size", OPTION_SIZE, offsetof(struct example, size), .min = 1, .max = GIB},
    {"time", OPTION_DURATION, offsetof(struct example, time)},
    {"flag", OPTION_FLAG, offsetof(struct example, flag)},
    {"choice", OPTION_CHOICE, offsetof(struct example, choice),
     .choices = (const char *const[]){"a", "b", NULL}},
    {"list", OPTION_COUNT_LIST, offsetof(struct example, list)},
    {"text", OPTION_TEXT, offsetof(struct example, text)},
    {0},
};

TEST(stored_settings_come_back_and_are_checked)
{
	struct example given = {4096, 1.25, true, 1, {2, {3, 4}}, "x"}, loaded = {0};
	struct tree *tree = parsed("{}");

	settings_store(options, &given, tree_root(tree));
	assert_int_equal(node_uint(tree_root(tree), "zone_size_bytes", 0), 4096);
	assert_ok(settings_load(options, &loaded, tree_root(tree), &failure));
	assert_true(loaded.size == 4096 && loaded.time == 1.25 && loaded.flag && loaded.choice == 1);
	assert_true(loaded.list.count == 2 && loaded.list.values[1] == 4);
	assert_string_equal(loaded.text, "x");
	node_set_uint(tree_root(tree), "zone_size_bytes", TIB);
	assert_error(settings_load(options, &loaded, tree_root(tree), &failure), ERROR_USAGE, "above");
	assert_error(option_set(options, &loaded, "zone_sise", "1", &failure), ERROR_USAGE,
	             "'zone-size'?");
	assert_error(option_set(options, &loaded, "choice", "c", &failure), ERROR_USAGE, "a|b");
	assert_error(option_set(options, &loaded, "flag", "maybe", &failure), ERROR_USAGE, "neither");
	tree_free(tree);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(a_saved_tree_equals_the_live_one),
	    cmocka_unit_test(text_from_a_file_is_sanitised),
	    cmocka_unit_test(bad_json_is_refused_with_its_cause),
	    cmocka_unit_test(a_value_that_found_no_place_marks_the_tree),
	    cmocka_unit_test(the_worst_verdict_wins_and_none_is_no_pass),
	    cmocka_unit_test(stored_settings_come_back_and_are_checked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
