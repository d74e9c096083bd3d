/* "sim:" names with their keys, and "dump:" names within the scratch folder. */
#include <stdlib.h>
#include <string.h>

#include "api/open.h"
#include "base/text.h"
#include "fuzz/harness/product.h"

static bool is_harmless(const char *name)
{
	/* These wait in real time, or name files. */
	static const char *const left_out[] = {"pace", "freeze", "state", "bus"};

	if (text_starts_with(name, "dump:"))
		return !strchr(name, '/') && !strstr(name, "..");
	for (size_t i = 0; i < COUNT_OF(left_out); i++)
		if (strcasestr(name, left_out[i]))
			return false;
	return text_starts_with(name, "sim:");
}

static bool run(struct input input)
{
	char *name = input_text(input);
	struct drive *drive = NULL;
	bool accepted = is_harmless(name) && worked(drive_open_named(name, &drive, &failure));

	if (accepted) {
		exercise(drive);
		identify_and_show(drive);
		assess_and_show(drive, true);
	}
	drive_close(drive);
	free(name);
	return accepted;
}

static void make_seeds(seed_fn *give)
{
	static const char *const names[] = {
	    "sim:ST8000AS0002,capacity=4G,cache=64M,entries=64,slots=32,period=4,band=8M,dirty=0.9",
	    "sim:smr-trim,capacity=2G,slots=99,bypass=8K,clean=0.5,idle-delay=1,policy=pressure",
	    "sim:smr-desktop,capacity=9G,entries=99,location=spread,declare-smr,unwritten,scan=0.3",
	    "sim:cmr,capacity=1T,block=4096,rpm=5400,outer=200M,inner=90M,actuators=2,spread=0.1",
	    "sim:cmr-media-cache,speed=0.5,link=100M,transfer=64K,queue=2,jitter=0.01,serial=A1,dedupe",
	    "sim:sas,block=520,lun=1,defects=3,ecc=5,failing,temperature=50,heat=3,trip=60,standby",
	    "sim:ssd,cache=2M,bad=0-9,corrupt=10,slow=3-20,stall=20:5s,short=22,error=25,nosense",
	    "sim:host-aware,capacity=2G,reset=30,swap=B2,timeout=40,reject=5,fake=1G,nosync16",
	    "sim:host-managed,capacity=2G,hang=90,vanish=99,raid",
	    "sim:WD3000GLFS,model=WDC X,firmware=1,hours=9,farm-hours=99,crc=1,crc-growth=3,large-raw",
	    "sim:WD6000HLHX,reallocated=2,reallocated-growth=4,pending=1,uncorrected=7,frozen",
	    "sim:cmr,self-test=stuck,bridge=4k-blocks,bridge-serial=0,smart-checksum=once,locked",
	    "sim:cmr,capacity=16M,trim=yes,seed=3,sct-temperature=-5,smart-timeout=2",
	};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		give(input_of_text(names[i]));
}

FUZZ_TARGET("device_name", run, make_seeds, 26);
