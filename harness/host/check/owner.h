// owner.h: keeps --update from overwriting a file that isn't the test's own golden.
#ifndef RTK_CHECK_OWNER_H
#define RTK_CHECK_OWNER_H

#include "host/check/suite.h"

// Whether --update may write the test's golden. If not, the error says whose file stands there.
bool rtk_test_owns_golden(const rtk_test *test, rtk_error *error);

#endif
