# What `cmake --install` lays down, and the Debian package that CPack makes of it.
include(GNUInstallDirs)
set(CMAKE_INSTALL_DOCDIR share/doc/kstep)  # where the workbench looks for the manual
set(assets ${PROJECT_SOURCE_DIR}/assets)

install(TARGETS kstep)
configure_file(${assets}/desktop/kstep.1.in kstep.1 @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/kstep.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${assets}/trace/kstep_trace.h TYPE INCLUDE)
install(DIRECTORY ${assets}/trace DESTINATION ${CMAKE_INSTALL_DATADIR}/kstep
        PATTERN __pycache__ EXCLUDE PATTERN kstep_trace.py EXCLUDE)
# In the tree that file is a link into the Python package.
foreach(folder ${CMAKE_INSTALL_DATADIR}/kstep ${CMAKE_INSTALL_DOCDIR}/assets)
  install(FILES app/python/kstep/trace.py DESTINATION ${folder}/trace RENAME kstep_trace.py)
endforeach()
# The programs run its file readers from this place beside their own folder, and pip can install it from there.
install(DIRECTORY app/python DESTINATION share/kstep PATTERN __pycache__ EXCLUDE PATTERN LICENSE EXCLUDE)
install(FILES LICENSE DESTINATION share/kstep/python)

# In the tree's own layout, so that the manual's links hold.
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(FILES ${assets}/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/assets)
install(DIRECTORY ${assets}/trace ${assets}/lessons DESTINATION ${CMAKE_INSTALL_DOCDIR}/assets
        PATTERN __pycache__ EXCLUDE PATTERN *.png EXCLUDE PATTERN kstep_trace.py EXCLUDE)
foreach(font inter jetbrains-mono)  # which are embedded
  install(FILES /usr/share/doc/fonts-${font}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR}/assets
          RENAME ${font}.copyright OPTIONAL)
endforeach()

set(CPACK_DEBIAN_PACKAGE_DEPENDS "libegl1, libegl-mesa0, libgl1, libgl1-mesa-dri")  # loaded at run time
if(KSTEP_WINDOWS)
  install(TARGETS kstep-workbench kstep-presenter)
  install(FILES ${assets}/desktop/kstep.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
  install(FILES ${assets}/desktop/kstep.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages)
  install(FILES ${assets}/icons/kstep.png DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/128x128/apps)
  # A desktop reads file types from caches. A package's files are staged under DESTDIR, and dpkg refreshes those itself.
  install(CODE "set(data_folder \"${CMAKE_INSTALL_DATADIR}\")")
  install(CODE [[
    if("$ENV{DESTDIR}" STREQUAL "" AND NOT CMAKE_INSTALL_PREFIX MATCHES "/_CPack_Packages/")
      cmake_path(ABSOLUTE_PATH data_folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
      execute_process(COMMAND update-mime-database "${data_folder}/mime" RESULT_VARIABLE types)
      execute_process(COMMAND update-desktop-database "${data_folder}/applications" RESULT_VARIABLE programs)
      if(NOT types EQUAL 0 OR NOT programs EQUAL 0)
        message(WARNING "The .kstep file type is not registered. Install shared-mime-info and desktop-file-utils, "
                        "and install kstep again.")
      endif()
    endif()]])
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", qt6-qpa-plugins, qt6-wayland")
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The kstep authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "step through k-means and Gaussian-mixture EM")
set(CPACK_PACKAGE_DESCRIPTION "kstep draws each half of an iteration, to explore data, teach and debug.
It computes on an NVIDIA GPU where there is one, and on the CPU otherwise.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ffmpeg, python3-venv")
include(CPack)
