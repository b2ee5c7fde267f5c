kstep_library(base SOURCES files.cpp parallel.cpp progress.cpp text.cpp USES fmt::fmt PRIVATELY TBB::tbb)
