kstep_library(base SOURCES errors.cpp files.cpp json_guard.cpp memory.cpp parallel.cpp progress.cpp setting.cpp text.cpp
  USES fmt::fmt PRIVATELY TBB::tbb)
