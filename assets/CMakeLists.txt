# Each distribution has its own names for the folders of fonts.
file(GLOB font_folders /usr/share/fonts/* /usr/share/fonts/*/*[iI]nter* /usr/share/fonts/*/*[jJ]et[bB]rains*)
list(APPEND font_folders $ENV{CONDA_PREFIX}/fonts)
find_file(KSTEP_FONT_TEXT NAMES Inter-Regular.otf Inter-Regular.ttf PATHS ${font_folders} REQUIRED)
find_file(KSTEP_FONT_STRONG NAMES Inter-SemiBold.otf Inter-SemiBold.ttf PATHS ${font_folders} REQUIRED)
find_file(KSTEP_FONT_NUMBERS NAMES JetBrainsMono-Regular.ttf JetBrainsMono-Regular.otf SourceCodePro-Regular.ttf
          PATHS ${font_folders} REQUIRED)
set(entries fonts/text=${KSTEP_FONT_TEXT} fonts/strong=${KSTEP_FONT_STRONG} fonts/numbers=${KSTEP_FONT_NUMBERS})

file(GLOB files CONFIGURE_DEPENDS samples/* lessons/*.lesson lessons/*.png player/* ${PROJECT_SOURCE_DIR}/shaders/*)
foreach(file ${files})
  string(REGEX MATCH "[^/]+/[^/]+$" name ${file})
  list(APPEND entries ${name}=${file})
endforeach()

add_library(kstep_assets STATIC)
kstep_embed(kstep_assets ${entries})
