# In the order in which they may include one another. The last three are the programs.
foreach(folder tasks document view playback inspect commands persistence lessons workspace scene render canvas cli)
  add_subdirectory(${folder})
endforeach()
if(KSTEP_WINDOWS)
  add_subdirectory(presenter)
  add_subdirectory(workbench)
endif()

# The programs run the Python package's file readers from share/kstep/python beside their own folder.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/kstep/python)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/python/kstep ${PROJECT_BINARY_DIR}/share/kstep/python/kstep SYMBOLIC)
