find_package(CLI11 REQUIRED)
add_executable(kstep arguments.cpp bench.cpp check.cpp doctor.cpp fit.cpp homework.cpp homework_report.cpp
                     homework_search.cpp info.cpp main.cpp render.cpp sweep.cpp terminal.cpp windows.cpp)
target_link_libraries(kstep PRIVATE kstep_canvas kstep_check CLI11::CLI11)
kstep_use_profile(kstep plain)
target_compile_definitions(kstep PRIVATE KSTEP_VERSION="${PROJECT_VERSION}")
