# Turns files into C++ arrays at build time. Included, it defines kstep_embed; run as a script, it converts one file.

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${INPUT} hex HEX)
  string(LENGTH "${hex}" digits)
  math(EXPR size "${digits} / 2")
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  file(WRITE ${OUTPUT} "#include <string_view>\nextern const std::string_view ${SYMBOL};\n"
                       "constinit const std::string_view ${SYMBOL}{\"${bytes}\", ${size}};\n")
  return()
endif()

# kstep_embed(TARGET NAME=PATH...) makes kstep::embedded(NAME) return the bytes of PATH.
function(kstep_embed target)
  foreach(entry ${ARGN})
    string(REGEX MATCH "^([^=]+)=(.*)$" _ "${entry}")
    set(name ${CMAKE_MATCH_1})
    set(path ${CMAKE_MATCH_2})
    string(MAKE_C_IDENTIFIER "kstep_${name}" symbol)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.cpp)
    add_custom_command(
      OUTPUT ${output} DEPENDS ${path} VERBATIM
      COMMAND ${CMAKE_COMMAND} -DINPUT=${path} -DOUTPUT=${output} -DSYMBOL=${symbol} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
    target_sources(${target} PRIVATE ${output})
    string(APPEND declarations "extern const std::string_view ${symbol};\n")
    string(APPEND lookups "  if (name == \"${name}\") return ${symbol};\n")
  endforeach()
  file(CONFIGURE OUTPUT index.cpp CONTENT [[#include <stdexcept>
#include <string>
#include "assets/embedded.h"
@declarations@
std::string_view kstep::embedded(std::string_view name) {
@lookups@  throw std::logic_error("no embedded file is named " + std::string(name));
}
]] @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/index.cpp)
endfunction()
