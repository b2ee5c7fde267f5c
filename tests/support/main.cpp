// The entry point of the test programs.
#define CATCH_CONFIG_MAIN
#include "tests/support/catch.h"
