/* The log that fills the persistent cache: writes gather into entries, appended without a seek. */
#pragma once

#include "sim/mechanism/cache.h"

/* The ST8000AS0002 closes an entry after 94 unflushed writes of 4 KiB. */
#define JOURNAL_ENTRY_EXTENTS 94

struct journal_entry {
	bool open, durable;
	bool begun; /* part of it is on the platter, */
	double began_at;
	uint32_t slot, n_extents;
	uint64_t n_blocks;
	uint64_t run_lba, end_lba; /* the part of its last extent that is still only in memory */
	double intake_rate;
};

struct journal {
	struct cache cache;
	struct journal_entry entry;
	uint64_t n_entries;
	/* Log addresses, in blocks. Those between the two are still only in memory. */
	uint64_t written_to, filled_to;
};

struct journal_write {
	uint64_t lba, n_blocks;
	bool durable;
	double arrived_at; /* when the drive learnt of it */
	double ready;      /* when its data is in memory */
};

/* How fast the firmware takes data into an entry. */
double journal_intake_rate(const struct journal *journal);
/* These return the time at which the drive may answer. */
double journal_add(struct journal *journal, const struct journal_write *write);
double journal_close_entry(struct journal *journal, double ready);
/* Takes back the unwritten run that ends at `lba`, and returns its length. */
uint64_t journal_withdraw(struct journal *journal, uint64_t lba);
/* Where cached blocks lie. */
struct place journal_place(const struct journal *journal, uint64_t lba, uint64_t log_block,
                           uint64_t n_blocks);
/* Takes that share of each of the cache's limits, as earlier use would have. */
void journal_prefill(struct journal *journal, double share, uint64_t seed);
