#include "support/suite.h"

int main(void) { return run_suite(CK_FORK_GETENV); }
