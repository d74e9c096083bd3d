#include <math.h>

#include "base/rng.h"
#include "report/charts/scale.h"
#include "support/unit.h"

static struct scale fitted(enum quantity quantity, enum spacing spacing, double low, double high)
{
	struct scale scale;

	scale_fit(&scale, &(struct axis){"Axis", quantity, spacing}, low, high, 7, true);
	return scale;
}

TEST(ticks_are_round_in_the_unit_shown)
{
	struct scale scale = fitted(QUANTITY_SIZE, SPACING_FROM_ZERO, GIB, 37.0 * GIB);

	assert_string_equal(scale.title, "Axis (GiB)");
	assert_int_equal(scale.n_ticks, 5);
	assert_string_equal(scale.ticks[0].label, "0");
	assert_string_equal(scale.ticks[4].label, "40");
	assert_near(scale.ticks[4].value, 40.0 * GIB, 1e-12);
	assert_near(scale_share(&scale, 10.0 * GIB), 0.25, 1e-12);
	assert_string_equal(fitted(QUANTITY_RATE, SPACING_FROM_ZERO, 0, 9e7).title, "Axis (MB/s)");
	assert_string_equal(fitted(QUANTITY_SECONDS, SPACING_FROM_ZERO, 0, 3e4).title, "Axis (h)");
}

TEST(logarithmic_ticks_carry_their_own_units)
{
	struct scale scale = fitted(QUANTITY_SECONDS, SPACING_DECADES, 2e-4, 300);

	assert_string_equal(scale.ticks[0].label, "100 µs");
	assert_string_equal(scale.ticks[1].label, "10 ms");
	assert_string_equal(scale.ticks[3].label, "100 s");
	assert_near(scale_share(&scale, 1), 4.0 / 7, 1e-9);
	scale = fitted(QUANTITY_SIZE, SPACING_DOUBLINGS, 4096, 65536);
	assert_string_equal(scale.ticks[0].label, "4 KiB");
	assert_string_equal(scale.ticks[4].label, "64 KiB");
}

TEST(counts_have_no_fractional_ticks)
{
	struct scale scale = fitted(QUANTITY_COUNT, SPACING_FROM_ZERO, 1, 2);

	assert_int_equal(scale.n_ticks, 3);
}

TEST(any_range_gets_ordered_distinct_ticks_that_cover_it)
{
	struct rng rng = rng_seeded(7, 0);

	for (int i = 0; i < 5000; i++) {
		double low = pow(10, 22 * rng_uniform(&rng) - 6);
		double high = i % 5 ? low * (1 + pow(10, 12 * rng_uniform(&rng) - 8)) : low;
		struct scale scale = fitted((enum quantity)(i % 7), (enum spacing)(i / 7 % 4), low, high);

		assert_true(scale.low < scale.high);
		assert_true(scale.low <= low * (1 + 1e-6) && scale.high >= high * (1 - 1e-6));
		assert_in_range(scale.n_ticks, 2, SCALE_MOST_TICKS);
		for (size_t k = 1; k < scale.n_ticks; k++) {
			assert_true(scale.ticks[k].value > scale.ticks[k - 1].value);
			assert_string_not_equal(scale.ticks[k].label, scale.ticks[k - 1].label);
		}
	}
}

TEST(thinning_keeps_every_spike)
{
	struct chart chart = {0};
	int dips = 0, peaks = 0;

	chart_series(&chart, SERIES_RAW, 0, "raw");
	for (int i = 0; i < 200000; i++)
		chart_point(&chart, i, i % 10000 == 77 ? 1 : i % 50000 == 78 ? 900 : 100 + i % 3);
	assert_true(chart_finish(&chart));
	assert_in_range(chart.series[0].n_points, 800, 1700);
	for (size_t i = 0; i < chart.series[0].n_points; i++) {
		dips += chart.series[0].points[i].y == 1;
		peaks += chart.series[0].points[i].y == 900;
	}
	assert_int_equal(dips, 20);
	assert_int_equal(peaks, 4);
	chart_cleanup(&chart);
}

TEST(marks_alone_make_no_chart)
{
	struct chart chart = {0};

	chart_series(&chart, SERIES_EVENT, PEN_INK, "cliff");
	chart_point(&chart, 1, 0);
	chart_series(&chart, SERIES_LINE, 0, "line");
	chart_point(&chart, NAN, 1);
	chart_point(&chart, 1, 1e300);
	assert_false(chart_finish(&chart));
	chart_cleanup(&chart);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(ticks_are_round_in_the_unit_shown),
	    cmocka_unit_test(logarithmic_ticks_carry_their_own_units),
	    cmocka_unit_test(counts_have_no_fractional_ticks),
	    cmocka_unit_test(any_range_gets_ordered_distinct_ticks_that_cover_it),
	    cmocka_unit_test(thinning_keeps_every_spike),
	    cmocka_unit_test(marks_alone_make_no_chart),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
