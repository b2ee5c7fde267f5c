kstep_library(raster SOURCES point_rasterizer.cpp USES kstep_float32)
