kstep_library(raster SOURCES counting_rasterizer.cpp point_rasterizer.cpp USES kstep_float32)
