kstep_library(workspace
  SOURCES actions.cpp command.cpp commands.cpp easel.cpp exports.cpp job.cpp launch.cpp player.cpp recipe.cpp script.cpp
          worker.cpp workspace.cpp
  USES kstep_devices kstep_results)
