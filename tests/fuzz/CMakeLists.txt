# Compiled in every build, so that it cannot rot, but linked only where there is libFuzzer.
add_library(kstep_fuzz_entry OBJECT entry.cpp mutator.cpp ../support/scratch.cpp)
target_link_libraries(kstep_fuzz_entry PUBLIC kstep_workspace)
kstep_use_profile(kstep_fuzz_entry test)
if(KSTEP_SANITIZE MATCHES fuzzer)
  add_executable(kstep-fuzz)
  target_link_libraries(kstep-fuzz PRIVATE kstep_fuzz_entry)
  target_link_options(kstep-fuzz PRIVATE -fsanitize=fuzzer)
endif()
