# In the order in which they may include one another. The last three are the programs.
foreach(folder tasks document view playback inspect commands persistence lessons workspace scene render canvas cli)
  add_subdirectory(${folder})
endforeach()
if(KSTEP_WINDOWS)
  add_subdirectory(presenter)
  add_subdirectory(workbench)
endif()
