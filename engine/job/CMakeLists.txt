kstep_library(job
  SOURCES data_notes.cpp exports.cpp job.cpp overwrite_guard.cpp planes.cpp recoloured_image.cpp run_folder.cpp
          view_options.cpp
  USES kstep_backends kstep_results)
