# In the order in which they may include one another.
foreach(folder base formats data cluster algorithms backends/reference backends/float32 backends/float64 raster
               backends/cpu backends/cuda backends analysis findings results explore check job)
  add_subdirectory(${folder})
endforeach()
