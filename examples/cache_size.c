/*
 * Prints how much a drive's SMR cache takes. On a real drive this destroys all data.
 *
 *   cc cache_size.c $(pkg-config --cflags --libs sgsmr) -o cache_size
 *   ./cache_size sim:ST8000AS0002
 *   ./cache_size /dev/sdb SERIAL
 */
#include <sgsmr/sgsmr.h>
#include <stdio.h>

static int show_progress(void *context, const char *activity, double fraction)
{
	int *tenths_shown = context;

	if ((int)(fraction * 10) > *tenths_shown) {
		*tenths_shown = (int)(fraction * 10);
		fprintf(stderr, "%s: %d%%\n", activity, *tenths_shown * 10);
	}
	return 0; /* anything else cancels the run */
}

int main(int argc, char **argv)
{
	struct sgsmr_drive *drive = NULL;
	struct sgsmr_probe *probe = NULL;
	struct sgsmr_result *result = NULL;
	struct sgsmr_error error;
	int tenths_shown = 0;

	enum sgsmr_status status = sgsmr_drive_open(argc > 1 ? argv[1] : "", &drive, &error);
	if (!status)
		status = sgsmr_probe_new("cachemap", &probe, &error);
	if (!status)
		status = sgsmr_probe_set(probe, "chunk", "32M", &error);
	if (!status && argc > 2)
		status = sgsmr_probe_set(probe, "destroy", argv[2], &error);
	if (!status)
		status = sgsmr_probe_run(probe, drive, show_progress, &tenths_shown, &result, &error);

	if (status)
		fprintf(stderr, "%s\n", error.message);
	else
		printf("%s%s: %.0f bytes\n",
		       sgsmr_result_number(result, "simulated") == 1 ? "simulated, " : "",
		       sgsmr_result_text(result, "findings.cache_bytes.state"),
		       sgsmr_result_number(result, "findings.cache_bytes.value"));

	sgsmr_result_free(result);
	sgsmr_probe_free(probe);
	sgsmr_drive_close(drive);
	return (int)status;
}
