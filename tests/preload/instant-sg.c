/*
 * Answers READ(16) at once and without data, so that only the caller's own work takes time. It
 * stands in front of sim-sg.so, which answers everything else.
 */
#include <dlfcn.h>
#include <scsi/sg.h>
#include <stdarg.h>
#include <sys/ioctl.h>

#define READ_16 0x88

int ioctl(int fd, unsigned long request, ...)
{
	va_list arguments;

	va_start(arguments, request);
	sg_io_hdr_t *header = va_arg(arguments, void *);
	va_end(arguments);

	if (request != SG_IO || header->cmdp[0] != READ_16)
		return ((__typeof__(&ioctl))dlsym(RTLD_NEXT, "ioctl"))(fd, request, header);
	header->status = header->masked_status = header->sb_len_wr = 0;
	header->host_status = header->driver_status = 0;
	header->resid = 0;
	header->info = SG_INFO_OK;
	return 0;
}
