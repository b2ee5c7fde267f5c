kstep_library(commands PROFILE plain
  SOURCES command.cpp file_syntax.cpp options.cpp parser.cpp render_request.cpp run_syntax.cpp script.cpp
          row_syntax.cpp table_syntax.cpp view_syntax.cpp words.cpp
  USES kstep_view)
