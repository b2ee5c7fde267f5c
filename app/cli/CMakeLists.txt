find_package(CLI11 REQUIRED)
add_executable(kstep arguments.cpp bench.cpp check.cpp doctor.cpp fit.cpp info.cpp main.cpp render.cpp sweep.cpp
                     terminal.cpp windows.cpp)
target_link_libraries(kstep PRIVATE kstep_canvas kstep_check CLI11::CLI11)
target_compile_definitions(kstep PRIVATE KSTEP_VERSION="${PROJECT_VERSION}")
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS -O0)  # it runs once, and CLI11 is slow to optimise
