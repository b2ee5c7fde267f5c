find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
kstep_library(workspace
  SOURCES ../commands/command.cpp ../commands/options.cpp ../commands/script.cpp ../document/painting.cpp
          ../document/runs.cpp ../document/traces.cpp ../inspect/async_rasterizer.cpp
          ../inspect/inspector.cpp ../lessons/lesson.cpp ../persistence/autosave.cpp
          ../persistence/data_records.cpp ../persistence/gzip_lines.cpp ../persistence/save_manager.cpp
          ../persistence/step_records.cpp ../persistence/workspace_file.cpp ../playback/player.cpp
          ../playback/run_cursor.cpp ../tasks/worker.cpp actions.cpp commands.cpp edit_commands.cpp
          file_commands.cpp launch.cpp loading.cpp paint_commands.cpp run_commands.cpp teaching_commands.cpp
          view_commands.cpp workspace.cpp
  USES kstep_check kstep_job PRIVATELY kstep_assets nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_compile_options(kstep_workspace PRIVATE -O1)  # no hot loop is here, and it is quicker to compile
