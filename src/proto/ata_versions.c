/* Names of the ATA and SATA standards that IDENTIFY DEVICE cites. */
#include "proto/ata_identify.h"

#include "base/text.h"

static const char *const major_names[16] = {
    NULL,          "ATA-1",    "ATA-2", "ATA-3", "ATA/ATAPI-4", "ATA/ATAPI-5", "ATA/ATAPI-6",
    "ATA/ATAPI-7", "ATA8-ACS", "ACS-2", "ACS-3", "ACS-4",       "ACS-5",       "ACS-6",
};

static const char *const sata_names[16] = {
    "ATA8-AST", "SATA 1.0a", "SATA II Ext", "SATA 2.5", "SATA 2.6", "SATA 3.0",
    "SATA 3.1", "SATA 3.2",  "SATA 3.3",    "SATA 3.4", "SATA 3.5",
};

/* The codes of word 81 from ATA/ATAPI-4 on. */
static const struct {
	uint16_t code;
	const char *name;
} minor_names[] = {
    {0x000d, "ATA/ATAPI-4 X3T13/1153D revision 6"},
    {0x000e, "ATA/ATAPI-4 T13/1153D revision 13"},
    {0x000f, "ATA/ATAPI-4 X3T13/1153D revision 7"},
    {0x0010, "ATA/ATAPI-4 T13/1153D revision 18"},
    {0x0011, "ATA/ATAPI-4 T13/1153D revision 15"},
    {0x0012, "ATA/ATAPI-4 published, ANSI NCITS 317-1998"},
    {0x0013, "ATA/ATAPI-5 T13/1321D revision 3"},
    {0x0014, "ATA/ATAPI-4 T13/1153D revision 14"},
    {0x0015, "ATA/ATAPI-5 T13/1321D revision 1"},
    {0x0016, "ATA/ATAPI-5 published, ANSI NCITS 340-2000"},
    {0x0017, "ATA/ATAPI-4 T13/1153D revision 17"},
    {0x0018, "ATA/ATAPI-6 T13/1410D revision 0"},
    {0x0019, "ATA/ATAPI-6 T13/1410D revision 3a"},
    {0x001a, "ATA/ATAPI-7 T13/1532D revision 1"},
    {0x001b, "ATA/ATAPI-6 T13/1410D revision 2"},
    {0x001c, "ATA/ATAPI-6 T13/1410D revision 1"},
    {0x001d, "ATA/ATAPI-7 published, ANSI INCITS 397-2005"},
    {0x001e, "ATA/ATAPI-7 T13/1532D revision 0"},
    {0x001f, "ACS-3 T13/2161-D revision 3b"},
    {0x0021, "ATA/ATAPI-7 T13/1532D revision 4a"},
    {0x0022, "ATA/ATAPI-6 published, ANSI INCITS 361-2002"},
    {0x0027, "ATA8-ACS T13/1699-D revision 3c"},
    {0x0028, "ATA8-ACS T13/1699-D revision 6"},
    {0x0029, "ATA8-ACS T13/1699-D revision 4"},
    {0x0031, "ACS-2 T13/2015-D revision 2"},
    {0x0033, "ATA8-ACS T13/1699-D revision 3e"},
    {0x0039, "ATA8-ACS T13/1699-D revision 4c"},
    {0x0042, "ATA8-ACS T13/1699-D revision 3f"},
    {0x0052, "ATA8-ACS T13/1699-D revision 3b"},
    {0x005e, "ACS-4 T13/BSR INCITS 529 revision 5"},
    {0x006d, "ACS-3 T13/2161-D revision 5"},
    {0x0082, "ACS-2 published, ANSI INCITS 482-2012"},
    {0x009c, "ACS-4 published, ANSI INCITS 529-2018"},
    {0x0107, "ATA8-ACS T13/1699-D revision 2d"},
    {0x010a, "ACS-3 published, ANSI INCITS 522-2014"},
    {0x0110, "ACS-2 T13/2015-D revision 3"},
    {0x011b, "ACS-3 T13/2161-D revision 4"},
};

int highest_bit(unsigned bits)
{
	int index = -1;

	for (; bits; bits >>= 1)
		index++;
	return index;
}

static bool is_reported(uint16_t word)
{
	return word != 0 && word != UINT16_MAX;
}

void ata_version_name(const struct ata_identity *identity, char *out, size_t size)
{
	const char *major = NULL, *minor = NULL;

	if (is_reported(identity->major_versions))
		major = major_names[highest_bit(identity->major_versions)];
	for (size_t i = 0; i < COUNT_OF(minor_names); i++)
		if (minor_names[i].code == identity->minor_version)
			minor = minor_names[i].name;

	if (!major || (minor && text_starts_with(minor, major)))
		text_copy(out, size, minor ? minor : "");
	else if (minor)
		text_format(out, size, "%s, %s", major, minor);
	else if (is_reported(identity->minor_version))
		text_format(out, size, "%s (unknown minor revision code: 0x%04x)", major,
		            identity->minor_version);
	else
		text_format(out, size, "%s (minor revision not indicated)", major);
}

const char *sata_version_name(const struct ata_identity *identity)
{
	return identity->sata_versions ? sata_names[highest_bit(identity->sata_versions)] : NULL;
}
