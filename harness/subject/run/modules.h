// modules.h: tells the host which files of code are loaded, and where.
#ifndef RTK_RUN_MODULES_H
#define RTK_RUN_MODULES_H

// Sends each one once.
void rtk_modules_send(void);

#endif
