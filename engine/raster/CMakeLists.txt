kstep_library(raster SOURCES column_colours.cpp counting_rasterizer.cpp point_rasterizer.cpp USES kstep_float32)
