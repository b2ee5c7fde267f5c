add_executable(kstep-presenter main.cpp)
target_link_libraries(kstep-presenter PRIVATE kstep_canvas glfw)
kstep_use_profile(kstep-presenter plain)
