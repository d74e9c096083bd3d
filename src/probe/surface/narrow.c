#include "probe/surface/scan.h"

bool chunk_is_faulty(const struct chunk *chunk)
{
	return chunk->status == SAMPLE_MEDIUM_ERROR || chunk->mismatch.n_blocks;
}

/* Whether the chunk's reply already names the very blocks at fault. */
static bool pins_defect(const struct chunk *chunk, struct defect *defect)
{
	const struct payload_mismatch *mismatch = &chunk->mismatch;

	if (chunk->status == SAMPLE_MEDIUM_ERROR) {
		*defect = (struct defect){chunk->op == IO_READ ? DEFECT_UNREADABLE : DEFECT_UNWRITABLE,
		                          chunk->lba, 1};
		return chunk->n_blocks == 1;
	}
	*defect = (struct defect){mismatch->misplaced ? DEFECT_MISPLACED : DEFECT_WRONG,
	                          mismatch->first_lba, mismatch->n_blocks, mismatch->stamped_lba};
	return mismatch->n_blocks == 1 ||
	       mismatch->first_lba + mismatch->n_blocks == chunk->lba + chunk->n_blocks;
}

/*
 * Halves a faulty chunk until its blocks stand alone. A failing command costs a real drive
 * seconds, so a second half is not tried whole when the first was sound.
 */
static int bisect(struct scan *scan, const struct chunk *chunk, uint64_t *n_found,
                  struct error *err)
{
	uint64_t lba = chunk->lba, n_blocks = chunk->n_blocks;
	bool rest_is_faulty = true;
	struct defect defect;

	if (pins_defect(chunk, &defect)) {
		++*n_found;
		return ledger_add_defect(&scan->ledger, defect, 0, err);
	}
	while (n_blocks && !scan_at_error_limit(scan)) {
		uint64_t length = rest_is_faulty ? MAX(n_blocks / 2, 1) : n_blocks;
		struct chunk part = scan_chunk(scan, chunk->op, lba, length);
		if (pump_one(scan->session, &part, err) ||
		    (chunk_is_faulty(&part) && bisect(scan, &part, n_found, err)))
			return -1;
		rest_is_faulty &= !chunk_is_faulty(&part);
		lba += length;
		n_blocks -= length;
	}
	return 0;
}

int narrow_down(struct scan *scan, const struct chunk *chunk, struct error *err)
{
	uint64_t n_found = 0;

	if (bisect(scan, chunk, &n_found, err))
		return -1;
	if (n_found || scan_at_error_limit(scan))
		return 0;
	return ledger_add_defect(&scan->ledger,
	                         (struct defect){DEFECT_UNSTEADY, chunk->lba, chunk->n_blocks}, 0, err);
}
