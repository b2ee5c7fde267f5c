kstep_library(findings
  SOURCES cluster_findings.cpp data_findings.cpp drift.cpp findings.cpp variance_findings.cpp
  USES kstep_analysis)
