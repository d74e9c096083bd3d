#include "support/unit.h"

#include <string.h>

#include "base/rng.h"
#include "base/text.h"

TEST(control_characters_and_broken_bytes_become_question_marks)
{
	static const char hostile[] = "a\033[2J\n\xc2\x9b\xff\xc0\xaf \xc3\xa9";
	char out[32];

	text_sanitize(out, sizeof out, hostile, sizeof hostile - 1);
	assert_string_equal(out, "a?[2J?????? \xc3\xa9");
	text_sanitize(out, 3, "a\xc3\xa9", 3);
	assert_string_equal(out, "a");
}

TEST(sanitised_text_is_stable_and_printable)
{
	struct rng rng = rng_seeded(2, 0);

	for (int round = 0; round < 3000; round++) {
		unsigned char bytes[24];
		char once[32], twice[32];
		for (size_t i = 0; i < sizeof bytes; i++)
			bytes[i] = (unsigned char)rng_next(&rng);
		text_sanitize(once, sizeof once, bytes, sizeof bytes);
		text_sanitize(twice, sizeof twice, once, strlen(once));
		assert_int_equal(strlen(once), sizeof bytes);
		assert_string_equal(once, twice);
		for (const char *c = once; *c; c++)
			assert_true((unsigned char)*c >= ' ' && *c != 0x7f);
	}
}

TEST(a_serial_cannot_steer_a_path)
{
	char out[32];

	text_file_name(out, sizeof out, "../../etc/x y");
	assert_string_equal(out, "_._.._etc_x_y");
	text_file_name(out, sizeof out, "-rf");
	assert_string_equal(out, "_rf");
	text_file_name(out, sizeof out, "");
	assert_string_equal(out, "_");
}

TEST(only_near_words_are_suggested)
{
	struct suggestion near = {.typed = "cachemp"}, far = {.typed = "banana"};

	suggestion_offer(&near, "capture");
	suggestion_offer(&near, "cachemap");
	suggestion_offer(&far, "scan");
	assert_string_equal(near.best, "cachemap");
	assert_null(far.best);
}

TEST(a_list_counts_the_names_beyond_its_most)
{
	struct name_list list = {.most = 2};

	name_list_add(&list, "A");
	name_list_add(&list, "B");
	assert_string_equal(list.text, "A, B");
	for (int i = 0; i < 10; i++)
		name_list_add(&list, "C");
	assert_string_equal(list.text, "A, B and 10 more");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(control_characters_and_broken_bytes_become_question_marks),
	    cmocka_unit_test(sanitised_text_is_stable_and_printable),
	    cmocka_unit_test(a_serial_cannot_steer_a_path),
	    cmocka_unit_test(only_near_words_are_suggested),
	    cmocka_unit_test(a_list_counts_the_names_beyond_its_most),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
