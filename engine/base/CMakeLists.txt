kstep_library(base SOURCES errors.cpp files.cpp json_guard.cpp parallel.cpp progress.cpp text.cpp
  USES fmt::fmt PRIVATELY TBB::tbb)
