// owner.h: keeps a test from taking a file that is not its own golden for one.
#ifndef RTK_CHECK_OWNER_H
#define RTK_CHECK_OWNER_H

#include "host/check/suite.h"

// Whether --update may write the test's golden. If not, the error says whose file stands there.
bool rtk_test_owns_golden(const rtk_test *test, rtk_error *error);

#endif
