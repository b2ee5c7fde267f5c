kstep_library(explore
  SOURCES class_table.cpp column_histogram.cpp distribution.cpp labeller.cpp profile.cpp row_list.cpp row_page.cpp row_search.cpp
          row_sort.cpp scattered_rows.cpp
  USES kstep_results)
