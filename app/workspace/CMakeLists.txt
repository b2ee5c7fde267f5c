kstep_library(workspace PROFILE plain
  SOURCES actions.cpp cluster_tools.cpp launch.cpp loader.cpp run_export.cpp workspace.cpp handlers/edit_handlers.cpp
          handlers/file_handlers.cpp handlers/finding_handlers.cpp
          handlers/lesson_handlers.cpp handlers/paint_handlers.cpp handlers/plane_handlers.cpp
          handlers/playback_handlers.cpp handlers/row_handlers.cpp
          handlers/run_handlers.cpp handlers/selection_handlers.cpp
          handlers/table_handlers.cpp handlers/task_handlers.cpp handlers/trace_handlers.cpp
          handlers/view_handlers.cpp
  USES kstep_inspect kstep_lessons)
