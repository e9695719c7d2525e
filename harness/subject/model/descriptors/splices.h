// splices.h: the calls that move bytes from one descriptor to another, which is the call's.
#ifndef RTK_MODEL_DESCRIPTORS_SPLICES_H
#define RTK_MODEL_DESCRIPTORS_SPLICES_H

#include <sys/types.h>

#include "subject/model/descriptors.h"

// As sendfile, splice, vmsplice and tee.
long rtk_splice_file(const rtk_io *call, int from, off_t *offset, size_t size);
long rtk_splice(const rtk_io *call, int from, off_t *from_offset, off_t *to_offset, size_t size,
                unsigned flags);
long rtk_splice_memory(const rtk_io *call, struct msghdr *message, unsigned flags);
long rtk_splice_copy(const rtk_io *call, int from, size_t size, unsigned flags);

#endif
