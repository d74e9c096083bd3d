#include "record/trace_writer.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "record/trace_csv.h"

enum { BATCH_SAMPLES = 32768, TEXT_BYTES = 64 * KIB, WAKES_PER_SECOND = 4 };

struct batch {
	size_t count;
	struct sample samples[BATCH_SAMPLES];
};

/* The probe fills one batch while the thread writes the other. */
struct trace_writer {
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct batch *filling; /* these three are under the lock */
	bool closing;
	int os_error;
	int fd;
	char path[PATH_MAX];
	struct phase_name phases[TRACE_MOST_PHASES];
	struct batch batches[2];
	char text[TEXT_BYTES];
};

static int write_batch(struct trace_writer *writer, const struct batch *batch)
{
	for (size_t i = 0; i < batch->count;) {
		char *end = writer->text;
		for (; i < batch->count && end < writer->text + TEXT_BYTES - TRACE_CSV_LONGEST_ROW; i++) {
			const struct sample *sample = &batch->samples[i];
			end = trace_csv_format(end, writer->phases[sample->phase].s, sample);
		}
		if (file_write_all(writer->fd, writer->text, (size_t)(end - writer->text)))
			return errno;
	}
	return 0;
}

/* Returns the second in which it woke. */
static time_t await_work(struct trace_writer *writer)
{
	struct timespec until;

	clock_gettime(CLOCK_MONOTONIC, &until);
	until.tv_nsec += NS_PER_S / WAKES_PER_SECOND;
	until.tv_sec += until.tv_nsec / (long)NS_PER_S;
	until.tv_nsec %= (long)NS_PER_S;
	if (!writer->closing && writer->filling->count < BATCH_SAMPLES / 2)
		pthread_cond_clockwait(&writer->changed, &writer->lock, CLOCK_MONOTONIC, &until);
	return until.tv_sec;
}

static void *write_batches(void *context)
{
	struct trace_writer *writer = context;
	time_t synced_second = 0;
	bool unsynced = false, last = false;

	pthread_mutex_lock(&writer->lock);
	while (!last && !writer->os_error) {
		time_t second = await_work(writer);
		struct batch *full = writer->filling;
		writer->filling = &writer->batches[full == writer->batches];
		writer->filling->count = 0;
		last = writer->closing;
		pthread_cond_broadcast(&writer->changed);
		pthread_mutex_unlock(&writer->lock);

		int os_error = write_batch(writer, full);
		unsynced |= full->count > 0;
		if (!os_error && unsynced && (last || second != synced_second)) {
			os_error = fdatasync(writer->fd) ? errno : 0;
			synced_second = second;
			unsynced = false;
		}
		pthread_mutex_lock(&writer->lock);
		writer->os_error = os_error;
	}
	pthread_cond_broadcast(&writer->changed);
	pthread_mutex_unlock(&writer->lock);
	return NULL;
}

int trace_writer_open(int fd, const char *path, struct trace_writer **writer, struct error *err)
{
	struct trace_writer *opened = calloc(1, sizeof *opened);
	sigset_t all, before;

	*writer = NULL;
	if (!opened) {
		close(fd);
		return error_no_memory(err);
	}
	opened->fd = fd;
	opened->filling = opened->batches;
	text_copy(opened->path, sizeof opened->path, path);
	pthread_mutex_init(&opened->lock, NULL);
	pthread_cond_init(&opened->changed, NULL);
	sigfillset(&all); /* signals are for the program's own threads */
	pthread_sigmask(SIG_SETMASK, &all, &before);
	errno = pthread_create(&opened->thread, NULL, write_batches, opened);
	int rc = errno ? error_errno(err, ERROR_SYSTEM, "cannot start writing %s", path) : 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (rc) {
		close(fd);
		free(opened);
		return -1;
	}
	*writer = opened;
	return 0;
}

static int report(const struct trace_writer *writer, int os_error, struct error *err)
{
	if (!os_error)
		return 0;
	errno = os_error;
	return error_errno(err, ERROR_SYSTEM, "cannot write %s", writer->path);
}

int trace_writer_close(struct trace_writer *writer, struct error *err)
{
	if (!writer)
		return 0;
	pthread_mutex_lock(&writer->lock);
	writer->closing = true;
	pthread_cond_broadcast(&writer->changed);
	pthread_mutex_unlock(&writer->lock);
	pthread_join(writer->thread, NULL);
	int rc = report(writer, writer->os_error, err);
	pthread_cond_destroy(&writer->changed);
	pthread_mutex_destroy(&writer->lock);
	close(writer->fd);
	free(writer);
	return rc;
}

void trace_writer_name_phase(struct trace_writer *writer, unsigned phase, const char *name)
{
	if (!writer->phases[phase].s[0]) /* the thread may be reading a name that is set */
		text_copy(writer->phases[phase].s, sizeof writer->phases[phase].s, name);
}

int trace_writer_append(struct trace_writer *writer, const struct sample *sample, struct error *err)
{
	pthread_mutex_lock(&writer->lock);
	while (writer->filling->count == BATCH_SAMPLES && !writer->os_error)
		pthread_cond_wait(&writer->changed, &writer->lock);
	int os_error = writer->os_error;
	if (!os_error) {
		writer->filling->samples[writer->filling->count++] = *sample;
		if (writer->filling->count == BATCH_SAMPLES / 2)
			pthread_cond_broadcast(&writer->changed);
	}
	pthread_mutex_unlock(&writer->lock);
	return report(writer, os_error, err);
}
