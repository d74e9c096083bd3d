#include "base/fields.h"
#include "base/text.h"
#include "support/unit.h"

static void check_split(const char *line, const char *expected)
{
	char copy[128], joined[128] = "";
	struct fields fields;

	text_copy(copy, sizeof copy, line);
	fields_split(copy, fields_separator(copy), &fields);
	for (size_t i = 0; i < fields.count; i++)
		text_append(joined, sizeof joined, "[%s]", fields.text[i]);
	assert_string_equal(joined, expected);
}

TEST(each_separator_is_found)
{
	check_split("1, 2, 3", "[1][2][3]");
	check_split("1,2,3", "[1][2][3]");
	check_split("  1   2 3 ", "[1][2][3]");
	check_split("1,5;2,5", "[1,5][2,5]");
	check_split("a b\tc;d", "[a b][c;d]");
	check_split("a | b", "[a][b]");
	check_split("0,5 180,3", "[0,5][180,3]");
	check_split("Z840,bay 3", "[Z840][bay 3]");
}

TEST(quotes_keep_separators_and_quotes)
{
	check_split("\"a;b\",\"say \"\"hi\"\"\",c", "[a;b][say \"hi\"][c]");
	check_split("\"never closed, x", "[never closed, x]");
}

TEST(only_empty_fields_at_the_end_go)
{
	check_split("a,,b,,", "[a][][b]");
	check_split(";;;", "");
	check_split("", "");
}

TEST(fields_past_the_limit_are_left_out)
{
	char line[4 * FIELDS_MOST + 1] = "";
	struct fields fields;

	for (int i = 0; i < 2 * FIELDS_MOST; i++)
		text_append(line, sizeof line, "1,");
	fields_split(line, ',', &fields);
	assert_int_equal(fields.count, FIELDS_MOST);
}

TEST(numbers_read_in_any_unambiguous_spelling)
{
	static const char *const spellings[] = {"1234.5",  "1234,5",  "1,234.5",  "1.234,5",
	                                        "1 234,5", "1'234.5", "1.2345e3", "+1234.50"};
	static const char *const others[] = {"", "x", "1.2.3", "1,23,4", "1 2", "nan", "1e999", "0x10"};
	double number;

	for (size_t i = 0; i < COUNT_OF(spellings); i++) {
		assert_true(field_number(spellings[i], &number));
		assert_near(number, 1234.5, 1e-12);
	}
	assert_true(field_number("1,234,567", &number));
	assert_near(number, 1234567, 1e-12);
	for (size_t i = 0; i < COUNT_OF(others); i++)
		assert_false(field_number(others[i], &number));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(each_separator_is_found),
	    cmocka_unit_test(quotes_keep_separators_and_quotes),
	    cmocka_unit_test(only_empty_fields_at_the_end_go),
	    cmocka_unit_test(fields_past_the_limit_are_left_out),
	    cmocka_unit_test(numbers_read_in_any_unambiguous_spelling),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
