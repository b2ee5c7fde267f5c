find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
kstep_library(persistence PROFILE plain
  SOURCES autosave_files.cpp autosaver.cpp data_records.cpp gzip_lines.cpp save_manager.cpp step_records.cpp
          view_records.cpp workspace_file.cpp
  USES kstep_commands kstep_playback PRIVATELY nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_compile_definitions(kstep_persistence PRIVATE ZLIB_CONST)
