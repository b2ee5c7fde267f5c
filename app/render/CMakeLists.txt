pkg_check_modules(graphics REQUIRED IMPORTED_TARGET epoxy libpng)
kstep_library(render
  SOURCES gl.cpp image.cpp offscreen.cpp picture_buffer.cpp renderer.cpp video_writer.cpp
  USES kstep_scene PRIVATELY kstep_assets PkgConfig::graphics)
if(KSTEP_HAS_CUDA)
  set_source_files_properties(picture_buffer.cpp PROPERTIES COMPILE_DEFINITIONS KSTEP_HAS_CUDA)
endif()
