/* Other tools' logs, alone or joined. The first byte chooses the flags. */
#include <string.h>
#include <zlib.h>

#include "base/file.h"
#include "base/text.h"
#include "fuzz/harness/files.h"
#include "fuzz/harness/product.h"

#define MOST_LOGS 4
#define N_ROWS 120

static const struct log_hints all_hints[] = {
    {0},
    {.chunk_bytes = 32 * MIB},
    {LOG_FORMAT_FIO_LATENCY, LATENCY_UNIT_US},
    {LOG_FORMAT_FIO_LATENCY, LATENCY_UNIT_NS, 1},
    {LOG_FORMAT_FIO_BANDWIDTH, .chunk_bytes = 64 * GIB},
    {LOG_FORMAT_ROWS},
    {LOG_FORMAT_RATES, .chunk_bytes = 512},
    {LOG_FORMAT_ZCAV},
};

struct logs {
	char names[MOST_LOGS][256];
	const char *paths[MOST_LOGS];
	size_t count;
};

static int list_log(void *context, const char *path, struct error *err)
{
	struct logs *logs = context;

	(void)err;
	if (logs->count < MOST_LOGS) {
		text_copy(logs->names[logs->count], sizeof logs->names[0], path);
		logs->paths[logs->count] = logs->names[logs->count];
		logs->count++;
	}
	return 0;
}

static bool run(struct input input)
{
	const struct log_hints *hints = &all_hints[input_choose(&input, COUNT_OF(all_hints))];
	struct logs logs = {0};

	files_unpack(input, "logs");
	must(folder_each("logs", list_log, &logs, &failure));
	return logs.count && analyze_and_show(logs.paths, logs.count, hints);
}

/* Writes of 32 MiB with a stall in every eighth, and a cliff after two thirds. */
static double write_ms(unsigned row)
{
	return (row > N_ROWS * 2 / 3 ? 4000 : row % 8 ? 250 : 700) + row % 5;
}

static double zone_rate(unsigned row)
{
	return 200 - 100.0 * row / N_ROWS;
}

enum shape { LATENCY, BANDWIDTH, INTERVALS, ROWS, RATES, READS, STREAM, ZCAV, TABLE, IOPS };

static void add_row(enum shape shape, unsigned row, double now_ms)
{
	const double chunk = 32 * MIB, rate = chunk / write_ms(row) * 1e3;
	const double offset = row * 37 % N_ROWS * chunk * 100;

	if (shape == LATENCY)
		seed_print("%.0f, %.0f, 1, %.0f, %.0f\n", now_ms, write_ms(row) * 1e6, chunk, offset);
	else if (shape == BANDWIDTH)
		seed_print("%.0f, %.0f, 1, %.0f\r\n", now_ms, rate / KIB, chunk);
	else if (shape == INTERVALS)
		seed_print("%u, %.0f, 1, 0\n", (row + 1) * 1000, rate / KIB);
	else if (shape == ROWS)
		seed_print("%u %.0f %.0f %.0f\n", row, offset, (row + 1) * chunk, rate);
	else if (shape == RATES)
		seed_print("BW %.1f MB/s\n", rate / 1e6);
	else if (shape == READS)
		seed_print("%u, %u, 0, 4096, %u\n", row * 8 + 8, row % 2 ? 15000000 : 900000, row * 4096);
	else if (shape == STREAM)
		seed_print("%u, %.0f, 0, %.0f, %.0f\n", row * 200 + 200, zone_rate(row) * 1e3, chunk,
		           row * chunk);
	else if (shape == ZCAV)
		seed_print("%u.00 %.2f 2.5\n", row, zone_rate(row));
	else if (shape == TABLE)
		seed_print("\"%u\";%.0f,5\n", row * 10, zone_rate(row));
	else
		seed_print("%u, %u, 0, 4096\n", (row + 1) * 500, 150 + row % 7);
}

static void add_log(const char *name, const char *title, enum shape shape)
{
	double now_ms = 0;

	seed_add_name(name);
	seed_print("%s", title);
	for (unsigned row = 0; row < N_ROWS; row++)
		add_row(shape, row, now_ms += write_ms(row));
}

static void begin(char hints)
{
	seed_begin();
	seed_add(&(char){'0' + hints}, 1);
}

static void give_encoded(seed_fn *give)
{
	static const char text[] = "rate\r\n120,5\r\n119\r\n121\r\n8\r\n9\r\n";
	gzFile packed = gzopen("packed", "w");

	require(packed && gzputs(packed, text) > 0 && gzclose(packed) == Z_OK, "cannot pack a log");
	begin(1);
	seed_add_name("rates.gz");
	seed_add_content("packed");
	give(seed_made());
	begin(1);
	seed_add_name("rates.txt");
	seed_print("\xff\xfe");
	for (const char *c = text; *c; c++)
		seed_add((char[]){*c, 0}, 2);
	give(seed_made());
}

static const char fio_report[] =
    "{\"fio version\": \"fio-3.33\",\n\"global options\": {\"rw\": \"randread\",\n"
    "\"direct\": \"1\",\n\"ioengine\": \"libaio\",\n\"bs\": \"4k\"},\n"
    "\"jobs\": [{\"jobname\": \"a\",\n\"groupid\": 0,\n\"error\": 0,\n"
    "\"job options\": {\"iodepth\": \"%d\",\n\"numjobs\": \"1\"},\n"
    "\"read\": {\"io_bytes\": 4096000,\n\"iops\": 100.5,\n\"runtime\": 10000,\n"
    "\"total_ios\": 1000,\n\"iops_stddev\": 3.5,\n\"iops_samples\": 20,\n"
    "\"lat_ns\": {\"mean\": 9900000,\n\"max\": 30000000},\n"
    "\"clat_ns\": {\"mean\": 9800000,\n\"percentile\": {\"50.000000\": 9000000,\n"
    "\"99.000000\": 20000000}}}}]}\n";

static void make_seeds(seed_fn *give)
{
	static const struct {
		const char *name, *title;
		enum shape shape;
		char hints;
	} logs[] = {
	    {"job_lat.1.log", "", LATENCY},
	    {"job_bw.1.log", "", BANDWIDTH},
	    {"job_bw.1.log", "", INTERVALS, 1},
	    {"rows.txt", "# device size in bytes: 8000000000000\n", ROWS},
	    {"rates.txt", "", RATES, 1},
	    {"reads_lat.1.log", "", READS},
	    {"zones_bw.1.log", "", STREAM},
	    {"disk.zcav", "#block offset (GiB), MiB/s, time\n", ZCAV},
	    {"zones.csv", "offset GB;read MB/s\n", TABLE},
	    {"depth-4_iops.1.log", "", IOPS},
	};

	for (size_t i = 0; i < COUNT_OF(logs); i++) {
		begin(logs[i].hints);
		add_log(logs[i].name, logs[i].title, logs[i].shape);
		give(seed_made());
		if (logs[i].shape != READS && logs[i].shape != IOPS)
			continue;
		add_log(logs[i].shape == READS ? "more_lat.1.log" : "qd8_iops.1.log", "", logs[i].shape);
		give(seed_made());
	}
	begin(0);
	for (int depth = 1; depth < 3; depth++) {
		seed_add_name(depth == 1 ? "one.json" : "two.json");
		seed_print(fio_report, depth);
	}
	give(seed_made());
	give_encoded(give);
}

FUZZ_TARGET("log", run, make_seeds, 75);
