kstep_library(paint SOURCES painter.cpp USES kstep_float32)
