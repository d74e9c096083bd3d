/*
 * The state file: one line of JSON that names the format, then in the host's byte order a summary,
 * the arrays that it counts, and a CRC-32 of all that went before.
 */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/file.h"
#include "base/text.h"
#include "sim/unit.h"

#define FORMAT_PREFIX "{\"format\":\"sgsmr-sim-state\",\"format_version\":"
#define FORMAT_LINE FORMAT_PREFIX "1}\n"
#define FORMAT_LINE_BYTES (sizeof FORMAT_LINE - 1)
#define LONGEST_LIFE_NS (UINT64_C(1) << 62)

/* What must be the same for a file to fit a drive. */
struct shape {
	char model[32];
	uint64_t medium, n_blocks, block_bytes, n_bands;
};

struct summary {
	struct shape shape;
	uint64_t now_ns, idle_from_ns, busy_until_ns;
	uint64_t n_journal_entries, log_block, flash_cached_bytes;
	uint64_t default_write_cache, default_look_ahead;
	uint64_t n_band_records, n_victims, n_cached, n_literals, n_extents;
	struct sim_vitals vitals;
};

/* Only bands that have seen something are listed. */
struct band_record {
	uint32_t index, pointer;
	uint8_t written, out_of_order, moves, unused;
};

static struct shape shape_of(const struct unit *unit)
{
	const struct figures *figures = &unit->spec.figures;
	struct shape shape = {"", figures->medium, figures_blocks(figures), figures->block_bytes,
	                      unit->mechanism.bands.count};

	text_copy(shape.model, sizeof shape.model, figures->model);
	return shape;
}

static uint64_t file_bytes(const struct summary *summary)
{
	return FORMAT_LINE_BYTES + sizeof *summary +
	       summary->n_band_records * sizeof(struct band_record) +
	       summary->n_victims * sizeof(uint32_t) +
	       summary->n_literals * summary->shape.block_bytes +
	       (summary->n_cached + summary->n_extents) * sizeof(struct extent) + sizeof(uint32_t);
}

static bool record_band(const struct bands *bands, uint32_t index, struct band_record *record)
{
	struct band_state state = bands->states[index];

	*record = (struct band_record){index, bands->pointers ? bands->pointers[index] : 0,
	                               state.written, state.out_of_order, state.moves};
	return state.written || state.moves;
}

static void summarize(const struct unit *unit, struct summary *summary)
{
	const struct mechanism *mechanism = &unit->mechanism;
	struct band_record record;

	*summary = (struct summary){
	    .shape = shape_of(unit),
	    .now_ns = unit->now_ns,
	    .idle_from_ns = ns_from_seconds(mechanism->idle_from),
	    .busy_until_ns = ns_from_seconds(MAX(mechanism->platter.free_at, mechanism->flash.free_at)),
	    .n_journal_entries = mechanism->journal.n_entries,
	    .log_block = mechanism->journal.filled_to,
	    .flash_cached_bytes = (uint64_t)mechanism->flash.cached_bytes,
	    .default_write_cache = unit->default_write_cache,
	    .default_look_ahead = unit->default_look_ahead,
	    .n_victims = mechanism->journal.cache.n_victims,
	    .n_cached = mechanism->journal.cache.map.count,
	    .n_literals = unit->content.n_literals,
	    .n_extents = unit->content.map.count,
	};
	memcpy(&summary->vitals, &unit->vitals, sizeof unit->vitals);
	for (uint32_t index = 0; index < mechanism->bands.count; index++)
		summary->n_band_records += record_band(&mechanism->bands, index, &record);
}

static uint8_t *put_extents(uint8_t *at, struct extents *map)
{
	for (const struct extent *e = extents_from(map, 0); e; e = extents_from(map, extent_end(e)))
		at = mempcpy(at, e, sizeof *e);
	return at;
}

int state_save(struct unit *unit, struct error *err)
{
	struct cache *cache = &unit->mechanism.journal.cache;
	struct summary summary;
	struct band_record record;

	summarize(unit, &summary);
	size_t length = file_bytes(&summary);
	uint8_t *bytes = malloc(length), *at = bytes;
	if (!bytes)
		return error_no_memory(err);
	at = mempcpy(at, FORMAT_LINE, FORMAT_LINE_BYTES);
	at = mempcpy(at, &summary, sizeof summary);
	for (uint32_t index = 0; index < cache->bands->count; index++)
		if (record_band(cache->bands, index, &record))
			at = mempcpy(at, &record, sizeof record);
	for (uint32_t rank = 0; rank < cache->n_victims; rank++)
		at = mempcpy(at, &(uint32_t){cache_victim(cache, rank)}, sizeof(uint32_t));
	at = put_extents(at, &cache->map);
	at = mempcpy(at, unit->content.literals, summary.n_literals * summary.shape.block_bytes);
	at = put_extents(at, &unit->content.map);
	uint32_t checksum = (uint32_t)crc32_z(0, bytes, (size_t)(at - bytes));
	memcpy(at, &checksum, sizeof checksum);
	int rc = file_replace(unit->spec.state_path, bytes, length, err);
	free(bytes);
	return rc;
}

static void take(const uint8_t **at, void *out, size_t length)
{
	memcpy(out, *at, length);
	*at += length;
}

static bool load_bands(struct cache *cache, const struct summary *summary, const uint8_t **at)
{
	struct bands *bands = cache->bands;

	for (uint64_t i = 0; i < summary->n_band_records; i++) {
		struct band_record record;
		take(at, &record, sizeof record);
		if (record.index >= bands->count)
			return false;
		bands->states[record.index] = (struct band_state){
		    .written = record.written, .out_of_order = record.out_of_order, .moves = record.moves};
		if (bands->pointers)
			bands->pointers[record.index] = record.pointer;
	}
	for (uint64_t i = 0; i < summary->n_victims; i++) {
		uint32_t index;
		take(at, &index, sizeof index);
		if (index >= bands->count)
			return false;
		cache_queue_band(cache, index);
	}
	return true;
}

/* Extents come in order, apart, and inside the drive. */
static bool take_extent(const uint8_t **at, uint64_t n_blocks, struct extent *extent)
{
	uint64_t previous_end = extent_end(extent);

	take(at, extent, sizeof *extent);
	return extent->n_blocks && extent->lba >= previous_end && extent->lba < n_blocks &&
	       extent_end(extent) <= n_blocks;
}

static bool load_cache(struct cache *cache, const struct summary *summary, const uint8_t **at)
{
	struct extent extent = {0};
	bool good = true;

	for (uint64_t i = 0; good && i < summary->n_cached; i++) {
		good = take_extent(at, summary->shape.n_blocks, &extent) &&
		       extent.kind < cache->figures->cache.slots;
		if (!good)
			break;
		/* Slots are handed out in order, so holding all up to this one keeps their numbers. */
		while (cache->n_touched_slots <= extent.kind)
			cache_take_slot(cache);
		cache_add(cache, extent.lba, extent.n_blocks, extent.kind, extent.value + extent.lba);
	}
	for (uint32_t slot = 0; slot < cache->n_touched_slots; slot++)
		cache_release_slot(cache, slot);
	return good;
}

static bool load_content(struct content *content, const struct summary *summary, const uint8_t **at)
{
	struct extent extent = {0};

	content->n_literals = summary->n_literals;
	take(at, content->literals, summary->n_literals * content->block_bytes);
	for (uint64_t i = 0; i < summary->n_extents; i++) {
		if (!take_extent(at, summary->shape.n_blocks, &extent) ||
		    !content_accepts(content, &extent))
			return false;
		extents_put(&content->map, extent);
	}
	return true;
}

static void mend_flag(bool *flag)
{
	uint8_t byte;

	memcpy(&byte, flag, sizeof byte);
	*flag = byte;
}

static void load_summary(struct unit *unit, const struct summary *summary)
{
	struct mechanism *mechanism = &unit->mechanism;

	memcpy(&unit->vitals, &summary->vitals, sizeof unit->vitals);
	mend_flag(&unit->vitals.write_cache);
	mend_flag(&unit->vitals.look_ahead);
	mend_flag(&unit->vitals.standby);
	mend_flag(&unit->vitals.locked);
	unit->vitals.now_ns = unit->now_ns = summary->now_ns;
	unit->default_write_cache = summary->default_write_cache;
	unit->default_look_ahead = summary->default_look_ahead;
	mechanism->idle_from = seconds_from_ns(summary->idle_from_ns);
	mechanism->platter.free_at = mechanism->flash.free_at = seconds_from_ns(summary->busy_until_ns);
	mechanism->journal.n_entries = summary->n_journal_entries;
	mechanism->journal.written_to = mechanism->journal.filled_to = summary->log_block;
	mechanism->flash.cached_bytes =
	    (double)MIN(summary->flash_cached_bytes, unit->spec.figures.cache.bytes);
}

static bool is_whole(const struct summary *summary, size_t length)
{
	uint64_t longest = MAX(MAX(summary->n_band_records, summary->n_victims),
	                       MAX(summary->n_cached, summary->n_extents));

	return longest < length &&
	       summary->n_literals <= CONTENT_LITERAL_BYTES / summary->shape.block_bytes &&
	       file_bytes(summary) == length &&
	       (summary->now_ns | summary->idle_from_ns | summary->busy_until_ns) < LONGEST_LIFE_NS;
}

int state_decode(struct unit *unit, const void *bytes, size_t length, struct error *err)
{
	struct cache *cache = &unit->mechanism.journal.cache;
	struct shape shape = shape_of(unit);
	struct summary summary;
	uint32_t checksum;

	if (length < FORMAT_LINE_BYTES || memcmp(bytes, FORMAT_PREFIX, strlen(FORMAT_PREFIX)))
		return error_set(err, ERROR_USAGE, "not the state of a simulated drive");
	if (memcmp(bytes, FORMAT_LINE, FORMAT_LINE_BYTES))
		return error_set(err, ERROR_USAGE, "a newer format of state than this sgsmr reads");
	if (length < FORMAT_LINE_BYTES + sizeof summary + sizeof checksum)
		return error_set(err, ERROR_USAGE, "the state is cut short");
	const uint8_t *at = (const uint8_t *)bytes + FORMAT_LINE_BYTES;
	memcpy(&checksum, (const uint8_t *)bytes + length - sizeof checksum, sizeof checksum);
	if (checksum != crc32_z(0, bytes, length - sizeof checksum))
		return error_set(err, ERROR_USAGE, "the state is damaged: its checksum is wrong");
	take(&at, &summary, sizeof summary);
	if (memcmp(&summary.shape, &shape, sizeof shape))
		return error_set(err, ERROR_USAGE,
		                 "the state of a drive with another model, capacity, block or band size");
	if (!is_whole(&summary, length) || !load_bands(cache, &summary, &at) ||
	    !load_cache(cache, &summary, &at) || !load_content(&unit->content, &summary, &at))
		return error_set(err, ERROR_USAGE, "the state is damaged, or of a drive with more slots");
	load_summary(unit, &summary);
	return 0;
}
