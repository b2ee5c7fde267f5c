kstep_library(base SOURCES descriptor.cpp errors.cpp files.cpp forked_writer.cpp json_guard.cpp memory.cpp
  parallel.cpp process.cpp progress.cpp setting.cpp text.cpp
  USES fmt::fmt PRIVATELY TBB::tbb)
