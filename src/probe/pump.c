#include "probe/pump.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/commands.h"
#include "probe/session_state.h"
#include "result/finding.h"

enum { SPLIT_DEPTH = 4 };
/* A tick this long means that we were stopped, or blocked on the terminal. */
#define HELD_UP_NS (100 * NS_PER_MS)
/* Starvation shows only afterwards, and is taken to go on until a few ticks have shown none. */
#define STARVED_FOR_NS (600 * NS_PER_MS)
/* A shorter wait is not recorded, and signals can wait for its end. */
#define SHORTEST_IDLE_NS (500 * NS_PER_MS)

/* A chunk on its way. */
struct slot {
	struct chunk chunk;
	uint32_t number;
	unsigned phase;
	uint64_t sent_blocks;
	unsigned n_open_commands;
	bool flush_owed;
	struct slot *next; /* among the free ones, or those ready for their flush */
};

/* A command on its way. */
struct job {
	struct io io; /* first, so that a reaped io is its job */
	struct slot *slot;
	bool repeated;
	struct job *next; /* among the free ones, or those to send again */
};

struct pump {
	struct session *session;
	const struct workload *workload;
	uint32_t max_blocks;
	struct slot *free_slots, *splitting, *to_flush;
	struct job *free_jobs, *to_repeat;
	bool exhausted, interlude_due;
	uint64_t held_up_until_ns;
	sigset_t blocked, unblocked;
	struct error *err;
	bool failed;
};

/* Where the next failure goes: the first one is the one to report. */
static struct error *first_error(struct pump *pump, struct error *spare)
{
	return pump->failed ? spare : pump->err;
}

static struct slot *start_chunk(struct pump *pump)
{
	struct slot *slot = pump->free_slots;

	if (!slot || pump->exhausted || pump->interlude_due)
		return NULL;
	/* The workload's part alone: for the whole struct, compilers take a slow string instruction. */
	memset(&slot->chunk, 0, offsetof(struct chunk, submit_ns));
	if (!pump->workload->next(pump->workload->context, &slot->chunk)) {
		pump->exhausted = !pump->workload->due_ns;
		return NULL;
	}
	pump->free_slots = slot->next;
	slot->phase = pump->session->phase;
	slot->number = pump->session->n_chunks[slot->phase]++;
	slot->sent_blocks = 0;
	slot->flush_owed =
	    slot->chunk.flush && slot->chunk.op != IO_FLUSH && drive_io_flushes(pump->session->drive);
	slot->chunk.submit_ns = UINT64_MAX;
	slot->chunk.done_ns = 0;
	slot->chunk.status = SAMPLE_OK;
	slot->chunk.mismatch = (struct payload_mismatch){0};
	return slot;
}

/* Describes the next command in `job`; false when there is none to send just now. */
static bool choose_command(struct pump *pump, struct job *job)
{
	struct io *io = &job->io;

	if (pump->to_flush) {
		job->slot = pump->to_flush;
		pump->to_flush = job->slot->next;
		*io = (struct io){.op = IO_FLUSH};
		return true;
	}
	struct slot *slot = pump->splitting ? pump->splitting : start_chunk(pump);
	if (!slot)
		return false;
	job->slot = slot;
	io->op = slot->chunk.op;
	io->lba = slot->chunk.lba + slot->sent_blocks;
	io->n_blocks = (uint32_t)MIN(slot->chunk.n_blocks - slot->sent_blocks, pump->max_blocks);
	io->pattern = slot->chunk.pattern;
	io->seed = slot->chunk.seed;
	slot->sent_blocks += io->n_blocks;
	pump->splitting = slot->sent_blocks < slot->chunk.n_blocks ? slot : NULL;
	return true;
}

static void send_job(struct pump *pump, struct job *job)
{
	pump->failed = drive_io_submit(pump->session->drive, &job->io, pump->err) != 0;
}

static void fill_queue(struct pump *pump)
{
	while (!pump->failed && !pump->to_repeat && pump->free_jobs &&
	       choose_command(pump, pump->free_jobs)) {
		struct job *job = pump->free_jobs;
		pump->free_jobs = job->next;
		job->repeated = false;
		job->io.n_failures = 0;
		job->slot->n_open_commands++;
		send_job(pump, job);
	}
}

static struct sample sample_of(const struct session *session, const struct io *io, unsigned phase,
                               uint32_t chunk, bool repeated)
{
	static const enum sample_op ops[] = {[IO_READ] = OP_READ,
	                                     [IO_WRITE] = OP_WRITE,
	                                     [IO_WRITE_FUA] = OP_WRITE_FUA,
	                                     [IO_FLUSH] = OP_FLUSH};
	static const enum sample_status statuses[] = {
	    [IO_GOOD] = SAMPLE_OK,           [IO_RECOVERED] = SAMPLE_RECOVERED,
	    [IO_AGAIN] = SAMPLE_RESET,       [IO_MEDIUM_ERROR] = SAMPLE_MEDIUM_ERROR,
	    [IO_REJECTED] = SAMPLE_REJECTED, [IO_TIMEOUT] = SAMPLE_TIMEOUT,
	    [IO_FAILED] = SAMPLE_FAILED};
	struct sample sample = {
	    .submit_ns = io->command.submit_ns - session->origin_ns,
	    .done_ns = io->command.done_ns - session->origin_ns,
	    .lba = io->lba,
	    .phase = phase,
	    .op = ops[io->op],
	    .status = statuses[io->status],
	    .chunk = chunk,
	    .n_blocks = io->n_blocks,
	};

	if (io->status <= IO_RECOVERED && repeated)
		sample.status = SAMPLE_REPEATED;
	return sample;
}

static void add_to_chunk(struct chunk *chunk, const struct sample *sample,
                         const struct payload_mismatch *mismatch)
{
	chunk->submit_ns = MIN(chunk->submit_ns, sample->submit_ns);
	chunk->done_ns = MAX(chunk->done_ns, sample->done_ns);
	chunk->status = MAX(chunk->status, (enum sample_status)sample->status);
	if (!mismatch->n_blocks || !sample_moved_data(sample))
		return;
	uint32_t n_blocks = chunk->mismatch.n_blocks + mismatch->n_blocks;
	if (!chunk->mismatch.n_blocks || mismatch->first_lba < chunk->mismatch.first_lba)
		chunk->mismatch = *mismatch;
	chunk->mismatch.n_blocks = n_blocks;
}

static void settle_chunk(struct pump *pump, struct slot *slot)
{
	if (--slot->n_open_commands || slot->sent_blocks < slot->chunk.n_blocks)
		return;
	if (slot->flush_owed) {
		slot->flush_owed = false;
		slot->next = pump->to_flush;
		pump->to_flush = slot;
		return;
	}
	if (pump->workload->done && slot->chunk.status <= SAMPLE_MEDIUM_ERROR &&
	    (slot->chunk.status <= SAMPLE_REPEATED || !pump->failed))
		pump->workload->done(pump->workload->context, &slot->chunk);
	slot->next = pump->free_slots;
	pump->free_slots = slot;
}

static void count_bytes(struct session *session, const struct sample *sample)
{
	if (sample_moved_data(sample))
		*(sample_is_write(sample) ? &session->bytes_written : &session->bytes_read) +=
		    (uint64_t)sample->n_blocks * session->record.trace.block_bytes;
	session->began_writing |= sample_is_write(sample);
}

static bool is_slowest_yet(struct session *session, const struct sample *sample)
{
	uint64_t waited_ns = sample->done_ns - sample->submit_ns;

	if (sample->status > SAMPLE_RECOVERED ||
	    waited_ns <= MAX(session->longest_unrecorded_ns, NOTABLE_WAIT_NS))
		return false;
	session->longest_unrecorded_ns = waited_ns;
	return true;
}

/* In a phase of its own, so that it is not taken for the whole of a workload. */
static int record_slowest(struct session *session, struct sample sample, struct error *err)
{
	unsigned phase = session->phase;

	if (session_phase(session, "slowest", err))
		return -1;
	sample.phase = session->phase;
	sample.chunk = session->n_chunks[sample.phase]++;
	session_return_to_phase(session, phase);
	return session_record(session, &sample, err);
}

static void account(struct pump *pump, const struct sample *sample)
{
	struct session *session = pump->session;
	struct error spare;

	count_bytes(session, sample);
	if (!pump->workload->unrecorded || !sample_moved_data(sample))
		pump->failed |= session_record(session, sample, first_error(pump, &spare)) != 0;
	else if (is_slowest_yet(session, sample))
		pump->failed |= record_slowest(session, *sample, first_error(pump, &spare)) != 0;
}

/* Pending signals are let in here, where they cannot orphan or repeat a command. */
static void tick(struct pump *pump)
{
	struct session *session = pump->session;
	uint64_t start_ns = session_now_ns(session);

	pthread_sigmask(SIG_SETMASK, &pump->unblocked, NULL);
	pump->failed = session_tick(session, pump->err) != 0;
	pthread_sigmask(SIG_BLOCK, &pump->blocked, NULL);
	uint64_t end_ns = session_now_ns(session);
	if (!pump->failed && end_ns - start_ns > HELD_UP_NS) {
		pump->held_up_until_ns = end_ns;
		pump->failed = session_record_gap(session, OP_PAUSE, start_ns, pump->err) != 0;
	}
	if (pump->workload->minds_host && monitor_host_is_starved(&session->monitor))
		pump->held_up_until_ns = end_ns + STARVED_FOR_NS;
	pump->interlude_due = end_ns >= session->next_interlude_ns;
}

static void finish_job(struct pump *pump, struct job *job)
{
	bool held_up = job->io.command.submit_ns - pump->session->origin_ns < pump->held_up_until_ns;
	struct sample sample = sample_of(pump->session, &job->io, job->slot->phase, job->slot->number,
	                                 job->repeated || held_up);
	enum io_status status = job->io.status;

	account(pump, &sample);
	if (status == IO_AGAIN) {
		job->next = pump->to_repeat;
		pump->to_repeat = job;
		return;
	}
	bool tolerated = status == IO_MEDIUM_ERROR && pump->workload->past_medium_errors;
	if (status > IO_RECOVERED && !tolerated && !pump->failed) {
		drive_io_explain(&job->io, pump->err);
		pump->failed = true;
	}
	add_to_chunk(&job->slot->chunk, &sample, &job->io.command.mismatch);
	settle_chunk(pump, job->slot);
	job->next = pump->free_jobs;
	pump->free_jobs = job;
	if (!pump->failed && sample.done_ns >= pump->session->next_tick_ns)
		tick(pump);
}

/* False when nothing more is due. */
static bool wait_until_due(struct pump *pump)
{
	struct session *session = pump->session;
	const struct workload *workload = pump->workload;
	uint64_t due_ns = workload->due_ns ? workload->due_ns(workload->context) : UINT64_MAX;

	if (due_ns == UINT64_MAX)
		return false;
	uint64_t wait_ns = due_ns - MIN(session_now_ns(session), due_ns);
	if (wait_ns < SHORTEST_IDLE_NS) {
		drive_sleep_ns(session->drive, wait_ns);
		return true;
	}
	pthread_sigmask(SIG_SETMASK, &pump->unblocked, NULL);
	pump->failed = session_idle(session, seconds_from_ns(wait_ns), pump->err) != 0;
	pthread_sigmask(SIG_BLOCK, &pump->blocked, NULL);
	return true;
}

/* Does what needs an empty queue. False when the workload is over. */
static bool use_empty_queue(struct pump *pump)
{
	if (pump->failed)
		return false;
	if (pump->to_repeat) {
		pump->failed = drive_io_recover(pump->session->drive, pump->err) != 0;
		/* Waiting for a drive to spin up takes many rounds, and can be interrupted. */
		if (!pump->failed && session_now_ns(pump->session) >= pump->session->next_tick_ns)
			tick(pump);
		struct job *job = pump->to_repeat;
		pump->to_repeat = job->next;
		job->repeated = true;
		if (!pump->failed)
			send_job(pump, job);
		return true;
	}
	if (!pump->interlude_due)
		return wait_until_due(pump);
	pump->interlude_due = false;
	pthread_sigmask(SIG_SETMASK, &pump->unblocked, NULL);
	pump->failed = session_interlude(pump->session, pump->err) != 0;
	pthread_sigmask(SIG_BLOCK, &pump->blocked, NULL);
	return true;
}

static void block_signals(sigset_t *blocked, sigset_t *before)
{
	static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGPROF};

	sigfillset(blocked);
	for (size_t i = 0; i < COUNT_OF(faults); i++)
		sigdelset(blocked, faults[i]);
	pthread_sigmask(SIG_BLOCK, blocked, before);
}

static void run_loop(struct pump *pump)
{
	block_signals(&pump->blocked, &pump->unblocked);
	for (;;) {
		fill_queue(pump);
		struct io *io = drive_io_reap(pump->session->drive);
		if (io)
			finish_job(pump, (struct job *)io);
		else if (!use_empty_queue(pump))
			break;
	}
	pthread_sigmask(SIG_SETMASK, &pump->unblocked, NULL);
}

static unsigned usable_depth(struct session *session, unsigned wanted)
{
	unsigned most = drive_io_max_depth(session->drive);

	if (wanted > most)
		result_note(tree_root(session->record.header),
		            "This path takes %u command%s at a time%s, so deeper queues ran at that depth.",
		            most, most > 1 ? "s" : "", most > 1 ? "" : " (it has no sg node, or no queue)");
	return MAX(MIN(wanted, most), 1);
}

static int run_with(struct session *session, const struct workload *workload, struct slot *slots,
                    unsigned n_slots, struct job *jobs, struct error *err)
{
	struct drive *drive = session->drive;
	struct pump pump = {
	    .session = session,
	    .workload = workload,
	    .max_blocks =
	        (uint32_t)CLAMP(workload->largest_chunk_blocks, 1, drive_io_max_blocks(drive)),
	    .err = err,
	};
	unsigned n_jobs = n_slots;

	if (workload->largest_chunk_blocks > pump.max_blocks)
		n_jobs = CLAMP(SPLIT_DEPTH, n_slots, drive_io_max_depth(drive));
	if (drive_io_begin(drive, n_jobs, pump.max_blocks, err))
		return -1;
	for (unsigned i = 0; i < n_slots; i++) {
		slots[i].next = pump.free_slots;
		pump.free_slots = &slots[i];
	}
	for (unsigned i = 0; i < n_jobs; i++) {
		jobs[i].next = pump.free_jobs;
		pump.free_jobs = &jobs[i];
	}
	run_loop(&pump);
	return pump.failed ? -1 : 0;
}

int pump_run(struct session *session, const struct workload *workload, struct error *err)
{
	unsigned depth = usable_depth(session, workload->depth);
	struct slot *slots = calloc(depth, sizeof *slots);
	struct job *jobs = calloc(MAX(depth, SPLIT_DEPTH), sizeof *jobs);
	int rc =
	    slots && jobs ? run_with(session, workload, slots, depth, jobs, err) : error_no_memory(err);

	free(slots);
	free(jobs);
	return rc;
}

struct single {
	struct chunk *chunk;
	bool sent;
};

static bool next_single(void *context, struct chunk *chunk)
{
	struct single *single = context;

	if (single->sent)
		return false;
	*chunk = *single->chunk;
	single->sent = true;
	return true;
}

static void done_single(void *context, const struct chunk *chunk)
{
	*((struct single *)context)->chunk = *chunk;
}

int pump_one(struct session *session, struct chunk *chunk, struct error *err)
{
	struct single single = {.chunk = chunk};
	struct slot slot = {0};
	struct job jobs[SPLIT_DEPTH] = {0};
	struct workload workload = {
	    .largest_chunk_blocks = chunk->n_blocks,
	    .past_medium_errors = true,
	    .context = &single,
	    .next = next_single,
	    .done = done_single,
	};

	if (chunk->op == IO_FLUSH && !drive_io_flushes(session->drive))
		return 0;
	return run_with(session, &workload, &slot, 1, jobs, err);
}

static int send_alone(struct drive *drive, struct io *io, struct error *err)
{
	sigset_t blocked, before;

	if (drive_io_recover(drive, err))
		return -1;
	block_signals(&blocked, &before);
	int rc = drive_io_submit(drive, io, err);
	if (!rc && !drive_io_reap(drive))
		rc = error_set(err, ERROR_SYSTEM, "the transport lost a command");
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return rc;
}

int pump_command(struct session *session, struct io *io, bool new_chunk, struct error *err)
{
	uint32_t *n_chunks = &session->n_chunks[session->phase];
	struct error cause;

	for (bool repeated = false;; repeated = true) {
		if (send_alone(session->drive, io, err))
			return -1;
		*n_chunks += !repeated && (new_chunk || !*n_chunks);
		struct sample sample = sample_of(session, io, session->phase, *n_chunks - 1, repeated);
		count_bytes(session, &sample);
		if (session_record(session, &sample, &cause))
			session->unsaved = cause;
		if (io->status != IO_AGAIN || sample_is_write(&sample))
			return 0;
	}
}

int pump_attend(struct session *session, struct error *err)
{
	uint64_t now_ns = session_now_ns(session);

	if (session_check_saved(session, err))
		return -1;
	if (now_ns >= session->next_tick_ns && session_tick(session, err))
		return -1;
	return now_ns >= session->next_interlude_ns ? session_interlude(session, err) : 0;
}
