#include "profile/catalogue.h"

#include "result/recording.h"

const char *const section_names[] = {"identity", "recording", "cachemap", "sweep",
                                     "recover",  "zones",     "iops"};

static const char *const locations[] = {"outer", "middle", "inner", "spread", NULL};

const struct figure_type figure_types[] = {
    [FIGURE_CAPACITY] = {SECTION_IDENTITY, "capacity_bytes", UNIT_BYTES, FIGURE_EXACT,
                         "user_capacity.bytes"},
    [FIGURE_LOGICAL_BLOCK] = {SECTION_IDENTITY, "logical_block_bytes", UNIT_BYTES, FIGURE_EXACT,
                              "logical_block_size"},
    [FIGURE_PHYSICAL_BLOCK] = {SECTION_IDENTITY, "physical_block_bytes", UNIT_BYTES, FIGURE_EXACT,
                               "physical_block_size"},
    [FIGURE_ROTATION_RATE] = {SECTION_IDENTITY, "rotation_rate", UNIT_NONE, FIGURE_EXACT,
                              "rotation_rate"},
    [FIGURE_SCT_VERSION] = {SECTION_IDENTITY, "sct_version", UNIT_NONE, FIGURE_EXACT,
                            "ata_sct_status.format_version"},
    [FIGURE_SCT_HISTORY] = {SECTION_IDENTITY, "sct_history_entries", UNIT_NONE, FIGURE_EXACT,
                            "ata_sct_temperature_history.size"},
    [FIGURE_PHY_COUNTERS] = {SECTION_IDENTITY, "phy_counters", UNIT_NONE,
                             FIGURE_EXACT | FIGURE_ID_LIST, "sata_phy_event_counters.table"},
    [FIGURE_RECORDING] = {SECTION_RECORDING, "recording", UNIT_NONE, FIGURE_EXACT,
                          .words = &recording_names[RECORDING_DM_SMR]},
    [FIGURE_CACHE_BYTES] = {SECTION_CACHEMAP, "cache_bytes", UNIT_BYTES,
                            FIGURE_HEADLINE | FIGURE_NEEDS_CLEAN},
    [FIGURE_CACHE_WRITES] = {SECTION_CACHEMAP, "cache_writes", UNIT_NONE,
                             FIGURE_NEEDS_CLEAN | FIGURE_NOT_LEARNT},
    [FIGURE_JOURNAL_PERIOD] = {SECTION_CACHEMAP, "journal_period", UNIT_NONE, .counted = "chunks"},
    [FIGURE_RATE_BEFORE] = {SECTION_CACHEMAP, "rate_before", UNIT_RATE},
    [FIGURE_RATE_AFTER] = {SECTION_CACHEMAP, "rate_after", UNIT_RATE, FIGURE_NEEDS_CLEAN},
    [FIGURE_WORST_STALL] = {SECTION_CACHEMAP, "worst_stall_seconds", UNIT_SECONDS,
                            FIGURE_NOT_LEARNT},
    [FIGURE_SWEEP_CACHE_BYTES] = {SECTION_SWEEP, "cache_bytes", UNIT_BYTES},
    [FIGURE_MAP_ENTRIES] = {SECTION_SWEEP, "map_entries", UNIT_NONE},
    [FIGURE_JOURNAL_SLOTS] = {SECTION_SWEEP, "journal_slots", UNIT_NONE},
    [FIGURE_RECOVERY_TIME] = {SECTION_RECOVER, "recovery_seconds", UNIT_SECONDS},
    [FIGURE_BAND_BYTES] = {SECTION_RECOVER, "band_bytes", UNIT_BYTES},
    [FIGURE_CACHE_LOCATION] = {SECTION_RECOVER, "cache_location", UNIT_NONE, FIGURE_EXACT,
                               .words = locations},
    [FIGURE_OUTER_RATE] = {SECTION_ZONES, "outer_rate", UNIT_RATE, FIGURE_HEADLINE},
    [FIGURE_RATE_AT] = {SECTION_ZONES, "rate_at_", UNIT_RATE, FIGURE_NUMBERED},
    [FIGURE_INNER_RATE] = {SECTION_ZONES, "inner_rate", UNIT_RATE},
    [FIGURE_MEAN_RATE] = {SECTION_ZONES, "mean_rate", UNIT_RATE},
    [FIGURE_FULL_READ_TIME] = {SECTION_ZONES, "full_read_seconds", UNIT_SECONDS, FIGURE_NOT_LEARNT},
    [FIGURE_IOPS_AT_DEPTH] = {SECTION_IOPS, "iops_depth", UNIT_NONE, FIGURE_NUMBERED},
    [FIGURE_RPM] = {SECTION_IOPS, "rpm", UNIT_NONE, .counted = "rpm"},
    [FIGURE_SEEK_MEAN] = {SECTION_IOPS, "seek_mean_seconds", UNIT_SECONDS, FIGURE_NOT_LEARNT},
    [FIGURE_SEEK_FULL] = {SECTION_IOPS, "seek_full_seconds", UNIT_SECONDS, FIGURE_NOT_LEARNT},
};

static const char *const patterns[] = {"random", "sequential", NULL};
static const char *const syncs[] = {"each", "fua", "none", NULL};
static const char *const contents[] = {"random", "zero", NULL};

#define IN(section) (1u << SECTION_##section)

const struct condition_type condition_types[] = {
    [WHEN_CHUNK] = {"chunk_bytes", IN(CACHEMAP) | IN(RECOVER), {"chunk", OPTION_SIZE}},
    [WHEN_PATTERN] = {"pattern", IN(CACHEMAP), {"pattern", OPTION_CHOICE, .choices = patterns}},
    [WHEN_SYNC] = {"sync", IN(CACHEMAP), {"sync", OPTION_CHOICE, .choices = syncs}},
    [WHEN_DATA] = {"data", IN(CACHEMAP), {"data", OPTION_CHOICE, .choices = contents}},
    [WHEN_DEPTH] = {"depth", IN(CACHEMAP) | IN(ZONES), {"depth", OPTION_COUNT}},
    [WHEN_WRITE_CACHE] = {"write_cache", IN(CACHEMAP), {"write-cache", OPTION_FLAG}},
    [WHEN_STREAMING] = {"streaming", IN(ZONES), {"streaming", OPTION_FLAG}},
    [WHEN_BLOCK] = {"block_bytes", IN(ZONES) | IN(IOPS), {"block", OPTION_SIZE}},
    [WHEN_WRITE] = {"write", IN(ZONES) | IN(IOPS), {"write", OPTION_FLAG}},
    [WHEN_SPAN] = {"span_bytes", ~(IN(IDENTITY) | IN(RECORDING)), {"span", OPTION_SIZE}},
};

bool condition_applies(enum condition condition, enum section section)
{
	return condition_types[condition].sections >> section & 1;
}
