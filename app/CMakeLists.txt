# In the order in which they may include one another. The last three are the programs.
foreach(folder workspace scene render canvas cli presenter workbench)
  add_subdirectory(${folder})
endforeach()
