// The entry point of the test programs.
#define CATCH_CONFIG_RUNNER
#include <cstdio>

#include "tests/support/catch.h"

int main(int argc, char** argv) {
  try {
    return Catch::Session().run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  } catch (...) {
    std::fputs("the tests ended in an unknown exception\n", stderr);
  }
  return 1;
}
