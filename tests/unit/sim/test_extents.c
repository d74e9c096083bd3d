#include "base/rng.h"
#include "sim/extents.h"
#include "support/unit.h"

#define N_BLOCKS 6000
#define ABSENT (-1)

static void count_blocks(void *context, const struct extent *extent, int change)
{
	*(int64_t *)context += change * (int64_t)extent->n_blocks;
}

/* Every block is as in `model`, or forgotten. Returns how many the map covers. */
static int64_t check(struct extents *map, const int *model, bool may_forget)
{
	int64_t covered = 0;
	uint64_t n_extents = 0;

	for (uint64_t lba = 0; lba < N_BLOCKS; lba++) {
		const struct extent *extent = extents_from(map, lba);
		int kind = extent && extent->lba <= lba ? (int)extent->kind : ABSENT;
		if (kind != EXTENT_FORGOTTEN || !may_forget)
			assert_int_equal(kind, model[lba]);
		covered += kind != ABSENT;
		n_extents += extent && extent->lba == lba;
	}
	assert_int_equal(n_extents, map->count);
	return covered;
}

static void change_randomly(struct extents *map, int *model, struct rng *rng, bool shrinking)
{
	uint64_t length = 1 + rng_below(rng, rng_below(rng, 200) ? 4 : 400);
	uint64_t lba = rng_below(rng, N_BLOCKS - length + 1);
	int kind = rng_below(rng, 10) < (shrinking ? 9 : 1) ? ABSENT : 1 + (int)rng_below(rng, 3);

	if (kind == ABSENT)
		extents_remove(map, lba, lba + length);
	else
		extents_put(map, (struct extent){lba, length, (unsigned)kind});
	for (uint64_t i = 0; i < length; i++)
		model[lba + i] = kind;
}

static void exercise(size_t most_leaves, bool observed)
{
	static int model[N_BLOCKS];
	struct extents map;
	struct rng rng = rng_seeded(most_leaves, 0);
	int64_t announced = 0;

	assert_ok(extents_init(&map, most_leaves, &failure));
	map.observe = observed ? count_blocks : NULL;
	map.context = &announced;
	for (size_t i = 0; i < N_BLOCKS; i++)
		model[i] = ABSENT;
	for (int round = 0; round < 60; round++) {
		for (int i = 0; i < 1000; i++)
			change_randomly(&map, model, &rng, round / 10 % 2);
		int64_t covered = check(&map, model, !observed);
		if (observed)
			assert_int_equal(covered, announced);
		assert_true(map.n_leaves <= map.count / (EXTENTS_PER_LEAF / 4) + 2);
	}
	extents_cleanup(&map);
}

TEST(agrees_with_an_array)
{
	exercise(N_BLOCKS, true);
}

TEST(without_room_it_forgets_but_is_never_wrong)
{
	exercise(5, false);
}

TEST(neighbours_join)
{
	struct extents map;

	assert_ok(extents_init(&map, 100, &failure));
	for (uint64_t i = 0; i < 1000; i++)
		extents_put(&map, (struct extent){rng_permuted(i, 1000, 1), 1, 1, 42});
	assert_int_equal(map.count, 1);
	assert_int_equal(extent_end(extents_from(&map, 0)), 1000);
	extents_cleanup(&map);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(agrees_with_an_array),
	    cmocka_unit_test(without_room_it_forgets_but_is_never_wrong),
	    cmocka_unit_test(neighbours_join),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
