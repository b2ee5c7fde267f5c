kstep_library(algorithms
  SOURCES algorithm.cpp fit.cpp gmm_em.cpp information_criteria.cpp lloyd.cpp mixture.cpp optima.cpp
          repair/cuts.cpp repair/moves.cpp repair/repairer.cpp stepping.cpp stop_rules.cpp
  USES kstep_cluster)
