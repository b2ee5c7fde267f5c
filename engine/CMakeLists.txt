# In the order in which they may include one another.
foreach(folder base formats data cluster reference float32 paint cpu cuda devices analysis results check)
  add_subdirectory(${folder})
endforeach()
