find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
kstep_library(workspace
  SOURCES actions.cpp archive.cpp archive_data.cpp archive_steps.cpp autosave.cpp command.cpp commands.cpp easel.cpp
          edit_commands.cpp exports.cpp file_commands.cpp gzip_lines.cpp inspector.cpp job.cpp keeper.cpp launch.cpp
          lesson.cpp loading.cpp paint_commands.cpp painting.cpp player.cpp recipe.cpp run_commands.cpp runs.cpp script.cpp
          teaching_commands.cpp traces.cpp track.cpp view_commands.cpp worker.cpp workspace.cpp
  USES kstep_check kstep_devices kstep_results PRIVATELY kstep_assets nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_compile_options(kstep_workspace PRIVATE -O1)  # no hot loop is here, and it is quicker to compile
